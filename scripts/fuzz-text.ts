/**
 * Fuzzes the read stage for errors, and for text that costs far more than ordinary text of its size.
 * Usage: npx tsx scripts/fuzz-text.ts POOL_FILE [SECONDS]
 */
import { table } from '../src/cli/terminal';
import { quantile, range } from '../src/lib/numbers';
import { seeded } from '../src/lib/random';
import { readPool } from '../src/ranking/pool';
import type { RerankRequest } from '../src/ranking/request';
import { readPools } from './support';

const LIMIT = 20;
const SECONDS = Number(process.argv[3] ?? 60);

/** Candidates, and characters in each. */
const SIZES = [
  [1, 300_000],
  [8, 20_000],
  [64, 2_000],
  [256, 400],
] as const;

const PIECES =
  String.raw`\boxed{ { } ( ) [ ] \frac \sqrt ^ _ ! | \left \right \begin{pmatrix} \begin{align} \end{pmatrix} \\ & $ $$ \[ \] \( \) \text{ \pi \pm \sum \lfloor
  9 99999 1,000 0.5 1e9 x y i a = < , ; : . ? * ** # #### - / % " ' A B (C) (a) A. I Dr. cm eggs Paris <think> </think> <answer> </answer> <|im_end|> </s>
  答案是 。 ৩ é 😀 − ~~~ > 1. [1] {"answer": |---| (a+b+c+d+e)^{12} 9^{9^9} 2^{4000} x^{1/2} option correct is not Yes
  <tool_call> <function=f> <parameter=a> [f(a= [TOOL_CALLS] lb. --`
    .split(/\s+/)
    .concat([
      ' ',
      ' ',
      '\t',
      '\n',
      '\n',
      '\n\n',
      '\r\n',
      '`',
      '```',
      '```\n',
      '\ud83d',
      '\0',
      '\nQ: ',
    ])
    .concat([
      'The answer is ',
      'Answer:',
      ' or ',
      ' and ',
      ' is ',
      'Therefore, ',
      '. A',
      'SELECT ',
      '[[ ## ',
    ]);

const random = seeded(1);
const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)]!;
const phrase = (most: number): string =>
  range(1 + Math.floor(random() * most))
    .map(() => pick(PIECES))
    .join('');

const WAYS: Partial<RerankRequest>[] = [
  {},
  { answer_format: 'text' },
  { answer_format: 'exact' },
  { options: ['1/2', 'Paris', 'x^2', '12 cm'] },
];

/** The least of a few timings, since a collection or a compilation can fall in any one. */
function cost(candidates: string[], way: object, times: number): number {
  const timings = range(times).map(() => {
    const started = performance.now();
    readPool({ question: 'Q?', candidates, ...way });
    return performance.now() - started;
  });
  return Math.min(...timings);
}

// Ordinary text of a size is the file's candidates, run together and cut to that size.
const texts = (await readPools(process.argv[2])).flatMap(({ pool }) =>
  pool.candidates.map(({ text }) => text),
);
function ordinary(length: number): string {
  let text = '';
  while (text.length < length) text = `${pick(texts)}\n\n${text}`;
  return text.slice(-length);
}
const usual = SIZES.map(([count, length]) =>
  WAYS.map((way) =>
    quantile(
      range(15).map(() =>
        cost(
          range(count).map(() => ordinary(length)),
          way,
          3,
        ),
      ),
      0.5,
    ),
  ),
);

/** Texts that were once slow, or that random phrases would not hit on. `@` is the candidate's index. */
const KNOWN = [
  ['', '`', ''],
  ['', 'The answer is (a+b+c+d+e+@)^{12}. ', ''],
  ['', '\\boxed{(a+b+c+d+@)^{9}}, ', ''],
  ['<answer>', '\\sqrt{@7} + x^{@}, ', '</answer>'],
  ['Answer: ', '@ eggs, ', ''],
  ['{"answer": ', '[', ''],
  ['[', '{"a":@},', '1]'],
  ['', '(a) Answer: \\sqrt{@}\n', ''],
  ['', 'The best is:\nA. @\n', ''],
  ['', 'So option B is not correct @. ', ''],
  ['```sql\nselect ', 'a@, ', 'from t\n```'],
  ['[', 'f(a=@), ', 'g()]'],
  ['', '<function=f><parameter=a>@</parameter></function>', ''],
  ['Answer:\nTitle\nStart ', 'word@ then a@b, ', 'here.'],
  ['Answer: Ann has **5** for ', 'x@ ', '.'],
  ['So the ', '1 = ', 'x @ is **5**.'],
];
const queue = KNOWN.flatMap((parts) =>
  range(SIZES.length).flatMap((size) => range(WAYS.length).map((way) => ({ parts, size, way }))),
);
const fresh = () => ({
  // Long runs of a short phrase are what find a pattern that backtracks.
  parts: [`${phrase(3)}@`, phrase(4), `@${phrase(3)}`],
  size: pick(range(SIZES.length)),
  way: pick(range(WAYS.length)),
});

const worst: { ratio: number; row: string[] }[] = [];
for (const end = Date.now() + SECONDS * 1000; Date.now() < end;) {
  const { parts, size, way } = queue.pop() ?? fresh();
  const [count, length] = SIZES[size]!;
  const candidates = range(count).map((index) => {
    const [before, run, after] = parts.map((part) => part.replaceAll('@', String(index)));
    return before! + run!.repeat(length / run!.length) + after!;
  });
  const ratioOf = (times: number): number =>
    cost(candidates, WAYS[way]!, times) / usual[size]![way]!;
  const name = JSON.stringify(parts);
  try {
    const first = ratioOf(1);
    const ratio = first > LIMIT / 2 && first < LIMIT * 20 ? ratioOf(3) : first;
    const shape = `${count} × ${length}, ${Object.keys(WAYS[way]!).join() && JSON.stringify(WAYS[way]).slice(0, 24)}`;
    worst.push({ ratio, row: [name, shape, usual[size]![way]!.toFixed(1), ratio.toFixed(1)] });
  } catch (cause) {
    throw new Error(`Threw on ${name}`, { cause });
  }
}

worst.sort((a, b) => b.ratio - a.ratio);
const over = worst.filter(({ ratio }) => ratio > LIMIT).length;
console.log(
  table([
    ['Start, repeated run, end', 'Pool', 'Ordinary ms', 'Ratio'],
    ...worst.slice(0, 15).map(({ row }) => row),
  ]),
);
console.log(
  `\n${worst.length} pools, none threw, and ${over} cost over ${LIMIT} times ordinary text.`,
);
process.exitCode = over > 0 ? 1 : 0;
