/** Writes the declarations of `stepvote` and `stepvote/client` to dist/types, as one file each. */
import { rmSync } from 'node:fs';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';

const OUT = 'dist/types';

rmSync(OUT, { recursive: true, force: true });
for (const [name, input] of Object.entries({
  app: 'src/index.ts',
  client: 'src/client/index.ts',
})) {
  const bundle = await rollup({ input, plugins: [dts({ tsconfig: 'tsconfig.json' })] });
  await bundle.write({ file: `${OUT}/${name}.d.ts` });
}
