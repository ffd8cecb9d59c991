/** Runs a Python tool in gpu-backend/, such as `pytest`, installing the tools first if need be. */
import { once } from 'node:events';
import { preparePython, spawnPython } from '../src/cli/local/python';
import { packaged } from '../src/cli/paths';

await preparePython('dev');
process.chdir(packaged('gpu-backend'));
const [code] = (await once(spawnPython(['-m', ...process.argv.slice(2)], 'inherit'), 'exit')) as [
  number | null,
];
process.exitCode = code ?? 1;
