/** The linter's rules on imports, tried on small trees that break them. */
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packaged } from '../src/cli/paths';
import { workspace } from './support/cli';

function lint(files: Record<string, string>) {
  const home = workspace();
  onTestFinished(() => home.remove());
  for (const [file, imported] of Object.entries(files)) {
    mkdirSync(join(home.cwd, 'src', dirname(file)), { recursive: true });
    const line = imported ? `import type { T as U } from '${imported}';` : 'type U = 1;';
    home.write(`src/${file}.ts`, `${line}\nexport type T = U;\n`);
  }
  const { status, stdout } = spawnSync(
    packaged('node_modules/.bin/depcruise'),
    ['src', '--config', packaged('.dependency-cruiser.js')],
    { cwd: home.cwd, encoding: 'utf8', env: { ...process.env, NO_COLOR: '1' } },
  );
  return status === 0 ? 'passes' : /error ([\w-]+):/.exec(stdout)?.[1];
}

test.each([
  ['passes', { 'ranking/a': '../scorers/b', 'scorers/b': '' }],
  ['outward-import', { 'ranking/a': '', 'scorers/b': '../ranking/a' }],
  ['outward-import', { 'server/routes/a': '', 'server/store/b': '../routes/a' }],
  ['circle', { 'ranking/a': './b', 'ranking/b': './a' }],
  ['outside-every-layer', { loose: './lib/a', 'lib/a': '' }],
  ['core-knows-its-host', { 'ranking/a': 'node:fs' }],
])('%s: %j', (verdict, files) => {
  expect(lint(files)).toBe(verdict);
});
