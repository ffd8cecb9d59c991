/**
 * A seeded puzzle: start from a number and add five more, one a step. The generator slips in about
 * a step of three and carries on from its slip. The checker knows a right step when it sees one.
 */
import { seeded } from '../../src/lib/random';
import { failWith, tritonInput, tritonReply, type Handler } from './upstream';

export function puzzle(seed: number) {
  const random = seeded(seed);
  const numbers = Array.from({ length: 6 }, () => 10 + Math.floor(random() * 90));
  return { question: `Add ${numbers.join(', ')}.`, gold: String(numbers.reduce((a, b) => a + b)) };
}

/** A word is a token. */
const tokensOf = (text: string) => text.match(/\s*\S+|\s+$/g) ?? [];

function solve(question: string, begun: string, random: () => number) {
  const numbers = /Add (.*)\./.exec(question)![1].split(', ').map(Number);
  const done = [...begun.matchAll(/= (\d+)\./g)].map(([, sum]) => Number(sum));
  let total = done.at(-1) ?? numbers[0];
  const steps = numbers.slice(done.length + 1).map((number) => {
    const slip = random() < 0.3 ? 1 + Math.floor(random() * 9) : 0;
    return `${total} + ${number} = ${(total += number + slip)}.`;
  });
  const rest = [...steps, `The answer is ${total}.`].join('\n\n');
  // What has begun may end just after a step, or within one before its sum.
  if (/= \d+\.$/.test(begun)) return `\n\n${rest}`;
  return rest.slice(begun.split('\n').at(-1).length);
}

interface Manner {
  /** Repeats the message that it continues, as llama.cpp does. */
  echoes?: boolean;
  ignoresN?: boolean;
  continuing?: 'refuses' | 'restarts';
}

export const noisyGenerator =
  ({ echoes, ignoresN, continuing }: Manner = {}): Handler =>
  ({ body }) => {
    const last = body.messages.at(-1);
    if (last.role === 'assistant' && continuing === 'refuses')
      return failWith(400, { message: 'Unrecognized request argument' });
    const begun = last.role === 'assistant' && continuing !== 'restarts' ? last.content : '';
    const asked = body.messages.findLast(({ role }) => role === 'user').content;
    const choices = Array.from({ length: ignoresN ? 1 : (body.n ?? 1) }, (_, index) => {
      const repeat = /^Repeat exactly: (.*)/.exec(asked)?.[1];
      const tokens = tokensOf(
        repeat?.slice(begun.length) ?? solve(asked, begun, seeded((body.seed ?? 0) + index)),
      );
      const kept = tokens.slice(0, body.max_tokens);
      return {
        message: { content: (echoes ? begun : '') + kept.join('') },
        finish_reason: kept.length < tokens.length ? 'length' : 'stop',
        count: kept.length,
      };
    });
    return {
      choices,
      usage: {
        prompt_tokens: 10,
        completion_tokens: choices.reduce((sum, { count }) => sum + count, 0),
      },
    };
  };

/** A step is sound when it and every sum before it are right. */
export const checker: Handler = (call) => {
  const scores = tritonInput(call).candidates.map((steps: string[]) => {
    let sound = true;
    return steps.map((step) => {
      const [a, b, sum] = /(\d+) \+ (\d+) = (\d+)/.exec(step)?.slice(1).map(Number) ?? [0, 0, 0];
      sound &&= a + b === sum;
      return sound ? 0.95 : 0.05;
    });
  });
  return tritonReply({ scores, tokens: 7 });
};
