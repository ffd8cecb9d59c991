/** Writes the declarations of `stepvote` and `stepvote/client` to dist/types. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const { config } = ts.readConfigFile('tsconfig.json', (path) => ts.sys.readFile(path)) as {
  config: unknown;
};
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
const program = ts.createProgram(['src/index.ts', 'src/client/index.ts'], {
  ...options,
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: 'src',
  outDir: 'dist/types',
});

const { diagnostics } = program.emit(undefined, (file, text, _bom, _onError, sources) => {
  // Under Node's own module resolution, a relative import has to name its file.
  const named = text.replace(/(?<=(?:from |import\()['"])\.[^'"]*/g, (path) =>
    existsSync(`${join(dirname(sources![0]!.fileName), path)}.ts`)
      ? `${path}.js`
      : `${path}/index.js`,
  );
  ts.sys.writeFile(file, named);
});
if (diagnostics.length > 0)
  throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
