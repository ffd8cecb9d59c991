/**
 * Fuzzes the answer parser and the step splitter, then runs Schemathesis against the built Worker.
 * Usage: npx tsx scripts/fuzz.ts [SECONDS]   (with `schemathesis` on PATH: pip install schemathesis)
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { StepvoteError } from '../src/lib/errors';
import { range } from '../src/lib/numbers';
import { seeded } from '../src/lib/random';
import { readPool } from '../src/ranking/pool';
import { benchWorker, KEY, time } from './support';

const SECONDS = Number(process.argv[2] ?? 60);
/** Far above linear time for these sizes, and far below quadratic. */
const HANG_MS = 2_000;

const PIECES =
  String.raw`\boxed{ { } ( ) [ ] \frac \sqrt ^ _ ! | \left \right \begin{pmatrix} \begin{align} \end{pmatrix} \\ & $ $$ \[ \] \( \text{ \pi \pm \sum \lfloor
  9 99999 1,000 0.5 1e9 x y i = < , ; : . * ** # #### - / % A B (C) I Dr. cm <think> </think> <answer> 答案是 。 é 😀 − ~~~ > 1.`
    .split(/\s+/)
    .concat(
      ' ',
      '\t',
      '\n',
      '\n\n',
      '\r\n',
      '`',
      '```',
      '\ud83d',
      '\0',
      'The answer is ',
      'Final answer:',
      ' or ',
      'Therefore, ',
      '. A',
    );

const random = seeded(1);
const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]!;
const phrase = (most: number) =>
  range(1 + Math.floor(random() * most))
    .map(() => pick(PIECES))
    .join('');

let [cases, slowest] = [0, 0];
for (const end = Date.now() + SECONDS * 1000; Date.now() < end; cases++) {
  // Long runs of a short phrase are what find a pattern that backtracks.
  const [before, run, after] = [phrase(6), phrase(cases % 10 ? 30 : 3), phrase(6)];
  const text = before + run.repeat(cases % 10 ? 1 : Math.ceil(200_000 / run.length)) + after;
  const reading = pick([
    {},
    { answer_format: 'math' },
    { answer_format: 'text' },
    { answer_format: 'exact' },
    { options: [phrase(3), phrase(3)] },
  ] as const);
  const ms = await time(() => {
    try {
      readPool({
        question: 'Q?',
        candidates: [text, { text: 'A.', answer: text }],
        ...(reading as object),
      });
    } catch (error) {
      if (!(error instanceof StepvoteError))
        throw new Error(`Threw on ${JSON.stringify([before, run, after])}`, { cause: error });
    }
    return Promise.resolve();
  });
  if (ms > HANG_MS)
    throw new Error(`${ms.toFixed(0)} ms on ${JSON.stringify([before, run, after, reading])}`);
  slowest = Math.max(slowest, ms);
}
console.log(
  `${cases} texts, one in ten of 200 KB: nothing thrown, slowest ${slowest.toFixed(0)} ms.`,
);

// With no scorer in reach, every valid request takes the degraded path.
const worker = await benchWorker();
const checks = 'not_a_server_error,response_schema_conformance,content_type_conformance';
const args = [
  'run',
  `${worker.url}/openapi.json`,
  '-H',
  `Authorization: Bearer ${KEY}`,
  '--checks',
  checks,
  '--max-examples',
  '100',
  '--seed',
  '1',
];
const schemathesis = spawn(
  'schemathesis',
  [...args, '--exclude-path', '/ready', '--request-timeout', '10'],
  { stdio: 'inherit', cwd: tmpdir() },
);
try {
  [process.exitCode] = (await once(schemathesis, 'exit')) as [number];
} finally {
  await worker.stop();
}
