import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Admission, MAX_BODY_BYTES } from '../../src/server/services/admission';
import { sizeOfJson } from '../../src/text/json-size';

const MB = 2 ** 20;

function setUp() {
  const clock = { now: 0 };
  const admission = new Admission(() => clock.now);
  /** The function that ends the request, or undefined if it was refused. */
  function admit(key, bytes) {
    const share = admission.open(key);
    let end;
    const work = new Promise((resolve) => (end = resolve));
    share.keepFor(work);
    try {
      share.growTo(bytes);
      return async () => (end(), await work);
    } catch (error) {
      expect(error.code).toBe('busy');
      return undefined;
    }
  }
  return { clock, admission, admit };
}

test('the largest request is taken one at a time, and leaves room for small ones of any key', async () => {
  const { admit } = setUp();
  const end = admit('big', MAX_BODY_BYTES + 4096);
  expect([admit('big', MAX_BODY_BYTES), admit('other', MAX_BODY_BYTES)]).toEqual([
    undefined,
    undefined,
  ]);
  expect([admit('big', MB / 4), admit('other', MB / 4)]).not.toContain(undefined);
  await end();
  expect(admit('other', MAX_BODY_BYTES)).toBeDefined();
});

test('whatever one key sends, another gets a megabyte in', () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: MAX_BODY_BYTES }), { minLength: 20 }),
      (sizes) => {
        const { admit } = setUp();
        for (const bytes of sizes) admit('greedy', bytes);
        while (admit('greedy', 20_000));
        expect(admit('other', MB)).toBeDefined();
      },
    ),
    { seed: 1 },
  );
});

test('a share that was never given back lapses after the longest deadline', () => {
  const { clock, admit } = setUp();
  admit('lost', MAX_BODY_BYTES);
  clock.now = 3_600_000;
  expect(admit('next', MAX_BODY_BYTES)).toBeUndefined();
  clock.now = 3_700_000;
  expect(admit('next', MAX_BODY_BYTES)).toBeDefined();
});

test('JSON is measured by its structure, whatever its strings hold', () => {
  const sizeOf = (value) => {
    if (typeof value !== 'object' || value === null) return { depth: 0, values: 1 };
    const parts = (Array.isArray(value) ? value : Object.entries(value).flat()).map(sizeOf);
    return {
      depth: 1 + Math.max(0, ...parts.map(({ depth }) => depth)),
      values: 1 + (parts.reduce((total, { values }) => total + values, 0) || 1),
    };
  };
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(sizeOfJson(new TextEncoder().encode(JSON.stringify(value, null, 1)))).toEqual(
        sizeOf(value),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});
