import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { fencesIn } from '../../src/text/fences';
import { splitSteps } from '../../src/text/steps';
import { afterThinking } from '../../src/text/thinking';
import { findAnswer } from '../support/answers';

test('on well-formed Markdown, the fences are those that markdown-it finds', () => {
  const prose = fc.constantFrom('Text.', '# Title', '- item', 'Use `x` or ```y```.', '~~gone~~');
  const fence = fc
    .record({
      // What comes before the first line, and before each of the others.
      container: fc.constantFrom(['', ''], ['1. ', '   '], ['- ', '  '], ['> ', '> ']),
      mark: fc.constantFrom('```', '````', '~~~'),
      language: fc.constantFrom('', 'js', ' c++ '),
      lines: fc.array(fc.constantFrom('x = 1', '', '$$', '```js', '``', 's = "```"'), {
        maxLength: 4,
      }),
    })
    .map(({ container: [first, rest], mark, language, lines }) =>
      [first + mark + language, ...[...lines, mark].map((line) => rest + line)].join('\n'),
    );
  const markdown = new MarkdownIt();
  fc.assert(
    fc.property(fc.array(fc.oneof(prose, fence), { maxLength: 6 }), (blocks) => {
      const text = blocks.join('\n\n');
      const lineOf = (offset) => text.slice(0, offset).split('\n').length - 1;
      expect(fencesIn(text).map(({ start, end }) => [lineOf(start), lineOf(end) + 1])).toEqual(
        markdown
          .parse(text, {})
          .filter(({ type }) => type === 'fence')
          .map(({ map }) => map),
      );
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test.each([
  '1. ```py\n   a = "</think>"\n\n   The answer is 9\n   ```',
  '1. ```py\na = "</think>"\n\nThe answer is 9\n```',
  '> ```\n> a = "</think>"\n\n> The answer is 9\n> ```',
  'Run this: ```\na = "</think>"\n\nThe answer is 9\n```',
  '```json\n{"a": "</think>",\n\n"answer": 9}```',
])('steps, thinking and answers agree on where a block ends: %j', (block) => {
  const text = `${block}\n\nThe answer is 4.`;
  expect(afterThinking(text)).toBe(text);
  expect(splitSteps(text).steps).toEqual([block, 'The answer is 4.']);
  expect(findAnswer(text, { format: 'math' })).toBe('4');
});

test('backticks that are only talked about open nothing', () => {
  expect(fencesIn('A block starts with ```\n\nThe answer is 4.')).toEqual([]);
});
