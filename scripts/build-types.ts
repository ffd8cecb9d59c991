/** Writes the declarations of `stepvote` and of the client. */
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import ts from 'typescript';

const CLIENT_TYPES = resolve('src/client/types.ts');

const plugins = () => [dts({ tsconfig: 'tsconfig.json' })];
const app = await rollup({ input: 'src/index.ts', plugins: plugins() });
await app.write({ file: 'dist/types/app.d.ts' });

const client = await rollup({
  input: 'src/client/index.ts',
  external: ['./types'],
  plugins: plugins(),
});
await client.write({ file: 'dist/client/index.d.ts', paths: () => './types.js' });
writeFileSync('dist/client/types.d.ts', writtenOut(CLIENT_TYPES));

/** Each type that `file` exports, as the compiler works it out, with no name left to import. */
function writtenOut(file: string): string {
  const probe = file.replace(/\.ts$/, '.probe.ts');
  const source = `import type * as types from './types';
    type Full<T> = T extends object ? (keyof T extends never ? object : { [K in keyof T]: Full<T[K]> }) : T;
    ${namesIn(file)
      .map((name) => `export type ${name} = Full<types.${name}>;`)
      .join('\n')}`;
  const options = { strict: true, module: ts.ModuleKind.Preserve, skipLibCheck: true, types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === probe ? source : ts.sys.readFile(name));
  const program = ts.createProgram([probe], options, host);
  const checker = program.getTypeChecker();
  const flags: ts.TypeFormatFlags =
    ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias;
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(probe)!)!)
    .map((symbol) => {
      const type = checker.typeToString(checker.getDeclaredTypeOfSymbol(symbol), undefined, flags);
      return `export type ${symbol.name} = ${type};\n`;
    })
    .join('');
}

function namesIn(file: string): string[] {
  const program = ts.createProgram([file], { noResolve: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
  return checker.getExportsOfModule(module).map(({ name }) => name);
}
