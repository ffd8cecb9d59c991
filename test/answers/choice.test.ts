import { describe, expect, test } from 'vitest';
import { findAnswer, readAnswer } from '../support/answers';

const choice = (...options: string[]) => ({ format: 'choice', options }) as const;

const cells = choice(
  ...['Mitosis', 'Meiosis', 'Binary fission', 'Budding', 'E. coli', 'B cells', 'I and II'],
  ...['1/2', 'Apoptosis', 'None of the above'],
);

describe('the chosen letter is found', () => {
  test.for([
    ['The answer is (B).', 'B'],
    ['The answer is b.', 'B'],
    ['Answer: [C]', 'C'],
    ['**Answer: D. Budding**', 'D'],
    ['The correct answer is **(D) Budding**, not (A).', 'D'],
    ['The answer is option D', 'D'],
    ['The answer is A because it keeps the count.', 'A'],
    ['The answer is I.', 'I'],
    ['The answer is:\r\n\r\nC) Binary fission', 'C'],
    [String.raw`$\boxed{\textbf{(C)}\ \text{Binary fission}}$`, 'C'],
    ['答案是（Ｂ）。', 'B'],
    ['故选B。', 'B'],
    ['The answer is (A). Wait, no. The answer is (B).', 'B'],
    ['The answer is (B). Option A is correct only for skin.', 'B'],
    ['The answer is (B).\n\nAll the answers:\nA. Mitosis\nB. Meiosis', 'B'],
    ['The answer is A cell that splits, option (C).', 'C'],
    ['The answer is I think (D).', 'D'],
    ['The answer is (B).\n\nQuestion: What is 1 + 1?\nThe answer is (A).', 'B'],
    ['Question: Which halves the count?\nQ: Is it (A)?\nThe answer is (B).', 'B'],
    ['B', 'B'],
    ['(b)', 'B'],
    // Several together
    ['The answer is A, C.', 'A, C'],
    ['The answer is (C, B, A).', 'A, B, C'],
    ['The answer is (A). No, the answer is B and C.', 'B, C'],
    ['答案：BD', 'B, D'],
    ['Answer: budding and mitosis', 'A, D'],
    // By its text or value
    ['The answer is binary fission.', 'C'],
    ['The answer is budding, which yeasts use.', 'D'],
    ['The answer is E. coli.', 'E'],
    ['The answer is B cells.', 'F'],
    ['The answer is I and II.', 'G'],
    [String.raw`So \boxed{0.5}.`, 'H'],
    ['Answer: None of the above.', 'J'],
    ['Meiosis.', 'B'],
  ])('%j', ([text, letter]) => {
    expect(findAnswer(text!, cells)).toBe(letter);
  });
});

describe('an option that the reply settles on counts', () => {
  test.for([
    ['Gametes are haploid. Therefore B) Meiosis is correct.', 'B'],
    ['Gametes are haploid. The closest option is (B).', 'B'],
    ['Gametes are haploid. The only one that does not keep the count is (B).', 'B'],
    ['Gametes are haploid. So I choose B.', 'B'],
    ['Gametes are haploid. So the process must be meiosis.', 'B'],
    ['Option B is correct. It halves the count, as gametes need.', 'B'],
    ['Correct option: B', 'B'],
    ['B. Meiosis\n\nIt halves the count.', 'B'],
    ['Gametes are made by:\n\nB. Meiosis', 'B'],
  ])('%j', ([text, letter]) => {
    expect(findAnswer(text!, cells)).toBe(letter);
  });
});

describe('no letter is guessed', () => {
  test.for([
    'A cell divides in two.',
    'I am not sure.',
    'The answer is a kind of division.',
    'The answer is (A) or (B).',
    'The answer is (A). No, the answer is B or C.',
    'Option D is incorrect.',
    'The wrong one is:\n\nD. Budding\n\nIt makes no gametes.',
    'The answer is not (A).',
    'The answer is (Z).',
    'The answer is (',
    'It could be mitosis or meiosis.',
    'Look at them. So it is not mitosis.',
    'Look at them. Option A is wrong.',
    'Look at them. We know P(A) and P(B).',
    'Going through them:\nA. Mitosis keeps the count.\nB. Meiosis halves it.',
    '(a) First we find the speed, which is',
    'Consider (A), which keeps the count, and then',
  ])('%j', (text) => {
    expect(findAnswer(text, cells)).toBeNull();
  });
});

test('letters run from A to Z', () => {
  const many = choice(...Array.from({ length: 26 }, (_, index) => `item ${index}`));
  expect(findAnswer('The answer is (z).', many)).toBe('Z');
});

describe('a bare answer', () => {
  test.for([
    ['b', 'B'],
    [' (B) ', 'B'],
    ['B. Meiosis', 'B'],
    ['Option B', 'B'],
    ['meiosis', 'B'],
    ['50%', 'H'],
    ['Z', null],
    ['Cloning', null],
    ['', null],
  ])('%j is option %s', ([answer, letter]) => {
    expect(readAnswer(answer!, cells)).toBe(letter);
  });

  test('is a label when it is one letter, unless no option has that label', () => {
    const bloodGroups = choice('B', 'A', 'AB', 'O');
    expect(['A', 'AB', 'O'].map((answer) => readAnswer(answer, bloodGroups))).toEqual([
      'A',
      'C',
      'D',
    ]);
  });

  test('keeps its case where options differ only by case', () => {
    const genotypes = choice('AA', 'Aa', 'aa');
    expect(['Aa', 'aa', 'aA'].map((answer) => readAnswer(answer, genotypes))).toEqual([
      'B',
      'C',
      null,
    ]);
  });
});
