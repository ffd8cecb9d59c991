import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitSteps as split } from '../../src/text/steps';

const splitSteps = (text, limit?) => split(text, limit).steps;

test.each([
  [
    'blank lines',
    'One.\nStill one.\n\nTwo.\n \t\n\n\nThree.',
    ['One.\nStill one.', 'Two.', 'Three.'],
  ],
  [
    'numbered lines',
    'Plan:\n1. Add.\nCarry.\n2) Halve.',
    ['Plan:', '1. Add.\nCarry.', '2) Halve.'],
  ],
  ['"Step n" lines', '**Step 1:** a\nb\n## Step 2: c', ['**Step 1:** a\nb', '## Step 2: c']],
  ['single lines', 'One. Still one.\nTwo.', ['One. Still one.', 'Two.']],
  [
    'sentences',
    'It is 3.5 m. Is it? Yes! 4 remain.',
    ['It is 3.5 m.', 'Is it?', 'Yes!', '4 remain.'],
  ],
  [
    'sentences that end in a letter or number',
    'It is option B. So x is 4. Done.',
    ['It is option B.', 'So x is 4.', 'Done.'],
  ],
  ['Chinese sentences', '先加。再减！', ['先加。', '再减！']],
  [
    'not after titles or initials',
    'Dr. Lee met John F. Kennedy in the U.S. Army. Fine.',
    ['Dr. Lee met John F. Kennedy in the U.S. Army.', 'Fine.'],
  ],
  ["not after a list's numbers", '1. Add them. 2. Halve it.', ['1. Add them.', '2. Halve it.']],
  ['not after a factorial', 'So 3! = 6 here.', ['So 3! = 6 here.']],
  ['nothing when blank', ' \n\n ', []],
])('splits on %s', (_, text, steps) => {
  expect(splitSteps(text)).toEqual(steps);
});

test.each([
  '```py\na = 1\n\nb = 2\n```',
  '~~~\na\n\n```\n\nb\n~~~',
  '````md\n```\na\n\nb\n```\n````',
  '1. ```sh\n   a\n\n   b\n   ```',
  '{\n  "a": "b. C }",\n\n  "c": [1]\n}',
  '| a | b |\n|---|:-:|\n| One. Two | 2 |',
  '$$\na\n\nb\n$$',
  '\\[\na \\\\[2pt]\n\nb\n\\]',
  '\\begin{align*}\na\n\nb\n\\end{align*}',
])('never splits inside %j', (block) => {
  expect(splitSteps(`Before.\n\n${block}\n\nAfter.`)).toEqual(['Before.', block, 'After.']);
  expect(splitSteps(`Before.\n${block}\nAfter.`).some((step) => step.includes(block))).toBe(true);
  expect(splitSteps(block)).toEqual([block]);
});

test('inline maths and code hold a sentence together, but prices do not', () => {
  expect(splitSteps('So $n! 2$ and `a. B` hold. Next.')).toEqual([
    'So $n! 2$ and `a. B` hold.',
    'Next.',
  ]);
  expect(splitSteps('It costs $5. She has $7. Done.')).toHaveLength(3);
});

test('an unclosed fence runs to the end, and unclosed maths is just text', () => {
  expect(splitSteps('A.\n\n```\nb\n\nc')).toEqual(['A.', '```\nb\n\nc']);
  expect(splitSteps('A $$ b.\n\nC `$$` d.\n\nE.').at(-1)).toBe('E.');
  expect(splitSteps('A \\[ b.\n\nC.')).toEqual(['A \\[ b.', 'C.']);
});

test('no text is lost or reordered, and no step is blank', () => {
  const piece = fc.constantFrom(
    '\n',
    '\n\n',
    ' ',
    '. ',
    'Word',
    '1. ',
    '```',
    '$$',
    '$',
    '\\[',
    '\\]',
    '`',
    '。',
    '😀',
  );
  const texts = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 50 }), (text, limit) => {
      const steps = splitSteps(text, limit);
      expect(steps.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      expect(steps.every((step) => step !== '' && step === step.trim())).toBe(true);
      expect(steps.length).toBeLessThanOrEqual(limit);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('past the limit, neighbours are joined evenly and keep the text between them', () => {
  expect(split('a\n b\nc\nd\ne\nf', 3)).toEqual({ steps: ['a\n b', 'c\nd', 'e\nf'], joined: true });
  expect(split('a\nb\nc', 3).joined).toBe(false);
});
