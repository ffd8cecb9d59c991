/** Which chains a search extends and returns, on trees whose every score is written out. */
import { describe, expect, test } from 'vitest';
import { beam } from '../../src/search/beam';
import type { Chain, Search, Settings, Tools } from '../../src/search/chain';
import { mcts } from '../../src/search/mcts';

/**
 * Each step's score, by its path: `ab` follows `a`. A path that ends in `.` is finished, and one
 * that ends in `!` is cut.
 */
type Tree = Record<string, number>;

async function run(search: Search, tree: Tree, settings: Partial<Settings>) {
  const childrenOf = ({ text, steps, scores }: Chain): Chain[] =>
    Object.entries(tree)
      .filter(([path]) => path.replace(/\w[.!]?$/, '') === text)
      .map(([path, score]) => ({
        text: path,
        steps: [...steps, path],
        scores: [...scores, score],
        state: path.endsWith('.') ? 'finished' : path.endsWith('!') ? 'cut' : 'open',
      }));
  const extended: string[] = [];
  const extend: Tools['extend'] = async (parents, n) => {
    extended.push(`${parents.map(({ text }) => text).join('+') || 'start'} ×${n}`);
    return parents.flatMap((parent) => childrenOf(parent).slice(0, n));
  };
  const chains = await search({ extend } as Tools, {
    n: 4,
    width: 2,
    iterations: 1,
    reducer: 'last',
    ...settings,
  });
  return { extended, answers: chains.map(({ text }) => text).sort() };
}

/** Two finished steps after each of `parents`. */
const endings = (score: number, ...parents: string[]): Tree =>
  Object.fromEntries(parents.flatMap((path) => ['a.', 'b.'].map((end) => [path + end, score])));

describe('beam search', () => {
  const tree = {
    ...{ a: 0.2, b: 0.9, c: 0.1, d: 0.5 },
    ...{ ba: 0.6, bb: 0.7, da: 0.95, db: 0.3 },
    ...endings(0.5, 'ba', 'bb', 'da', 'db'),
  };

  test.each([
    ['last', 'da+bb ×2', ['bba.', 'bbb.', 'daa.', 'dab.']],
    ['min', 'bb+ba ×2', ['baa.', 'bab.', 'bba.', 'bbb.']],
  ] as const)('keeps the best n / width chains of all, by %s', async (reducer, last, answers) => {
    expect(await run(beam, tree, { reducer })).toEqual({
      extended: ['start ×4', 'b+d ×2', last],
      answers,
    });
  });

  test('narrows as chains end, and extends none that has ended', async () => {
    const tree = { 'a.': 0.1, 'b!': 1, c: 0.4, d: 0.6, ...endings(0.5, 'c', 'd') };
    expect(await run(beam, tree, {})).toEqual({
      extended: ['start ×4', 'd ×2'],
      answers: ['a.', 'b!', 'da.', 'db.'],
    });
  });

  test('keeps one chain when the width is more than n', async () => {
    const tree = { a: 0.4, b: 0.6, ...endings(0.5, 'a', 'b') };
    expect((await run(beam, tree, { n: 2, width: 3 })).extended).toEqual(['start ×2', 'b ×3']);
  });
});

describe('tree search', () => {
  test.each([
    ['last', 'bb', ['bba.', 'bbb.']],
    ['min', 'ba', ['baa.', 'bab.']],
  ] as const)('follows the best step to an end, by %s', async (reducer, path, answers) => {
    // By `min` the two steps after `b` tie, and the first is taken.
    const tree = { a: 0.3, b: 0.6, ba: 0.7, bb: 0.9, ...endings(0.5, 'ba', 'bb') };
    expect(await run(mcts, tree, { reducer })).toEqual({
      extended: ['start ×2', 'b ×2', `${path} ×2`],
      answers,
    });
  });

  test('passes over a step that was cut, however well it scores', async () => {
    const tree = { 'a!': 1, b: 0.2, ...endings(0.5, 'b') };
    expect((await run(mcts, tree, {})).answers).toEqual(['a!', 'ba.', 'bb.']);
  });

  // After one rollout, `a` has 3 visits of the root's 3, and `b` has 1. So `b` gets a bonus that
  // is larger by √(2 ln 3) − √(2 ln 3 / 3) = 0.63, against the best score found under `a`.
  test.each([
    ['returns to a branch that leads by more than the bonus', 0.85, 'ab ×2'],
    ['tries another branch when the lead is less than the bonus', 0.8, 'b ×2'],
    ['leaves a branch that began well and ended badly', 0.1, 'b ×2'],
  ])('%s', async (_, best, next) => {
    const tree = {
      ...{ a: 0.9, b: 0.2, aa: 0.9, ab: 0.1, 'aaa.': 0, 'aab.': best },
      ...endings(0.5, 'ab', 'b'),
    };
    const { extended } = await run(mcts, tree, { iterations: 2 });
    expect(extended).toEqual(['start ×2', 'a ×2', 'aa ×2', next]);
  });

  test('extends each chain once, and stops when none is left', async () => {
    const tree = { a: 0.9, b: 0.1, ...endings(1, 'a'), ...endings(0, 'b') };
    expect(await run(mcts, tree, { iterations: 10 })).toEqual({
      extended: ['start ×2', 'a ×2', 'b ×2'],
      answers: ['aa.', 'ab.', 'ba.', 'bb.'],
    });
  });
});
