import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answerKey, findAnswer, type Reading } from '../../src/answers';
import { afterThinking } from '../../src/text/thinking';

// Pairs of whole replies, written for this project and model-labelled.
const cases = readFileSync(new URL('cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function vote(reply: string, reading: Reading) {
  const text = afterThinking(reply);
  const answer = text === null ? null : findAnswer(text, reading);
  return answer === null ? null : answerKey(answer, reading);
}

test.each(cases)('$a and $b vote together: $same', ({ a, b, same, options }) => {
  const reading: Reading = options ? { format: 'choice', options } : { format: 'math' };
  const key = vote(a, reading);
  expect(key !== null && key === vote(b, reading)).toBe(same);
});
