/** The largest request of each shape that a Worker is asked to take, and some that it must refuse. */
import { range } from '../../src/lib/numbers';
import { MAX_BODY_BYTES } from '../../src/server/services/admission';

const ROOM = MAX_BODY_BYTES - 100_000;

/** About `bytes` of prose. One character outside Latin-1 makes V8 keep it at two bytes a character. */
function prose(seed: string, bytes: number): string {
  const sentence = `Part ${seed} holds ≤ what the terms of the agreement allow for the year. `;
  return sentence.repeat(Math.max(1, Math.floor(bytes / (sentence.length + 2))));
}

const solution = (index: number, steps: number, bytes: number) =>
  [
    ...range(steps - 1).map((step) =>
      prose(`${index}.${step}`, bytes / steps).slice(0, bytes / steps - 7),
    ),
    `The answer is ${index % 7}.`,
  ].join('\n\n');

/** `count` solutions of about `bytes` in all. */
export const pool = (count: number, steps: number, bytes: number): string[] =>
  range(count).map((index) => solution(index, steps, bytes / count));

const conversation = (bytes: number) =>
  range(1_001).map((turn) => ({
    role: turn % 2 ? 'assistant' : 'user',
    content: prose(String(turn), bytes / 1_001),
  }));

const withExtra = (extra: string) =>
  `{"question":"Q?","candidates":[{"role":"assistant","content":"It is 4.","extra":${extra}}]}`;

export interface Shape {
  path?: string;
  body: () => unknown;
  /** What one gets when it is alone. */
  status: number;
}

export const SHAPES: Record<string, Shape> = {
  '1,001 messages, 64 candidates': {
    body: () => ({ messages: conversation(ROOM - 600_000), candidates: pool(64, 12, 600_000) }),
    status: 200,
  },
  '256 candidates of 512 steps': {
    body: () => ({ question: 'Q?', candidates: pool(256, 512, ROOM) }),
    status: 200,
  },
  '256 candidates of 512 steps, on vLLM': {
    body: () => ({ question: 'Q?', scorer: 'vllm', candidates: pool(256, 512, ROOM) }),
    status: 200,
  },
  '256 candidates of one-letter lines': {
    body: () => ({
      question: 'Q?',
      candidates: range(256).map((index) => `${index} ≤\n${'a\n'.repeat(ROOM / 256 / 3)}`),
    }),
    status: 200,
  },
  '1.9 MB to store': {
    body: () => ({ question: 'Q?', store: true, candidates: pool(64, 100, 1_900_000) }),
    status: 200,
  },
  'a chat of 1,001 messages': {
    path: '/v1/chat/completions',
    body: () => ({ model: 'llm', messages: conversation(ROOM) }),
    status: 200,
  },
  '249,000 different names': {
    body: () =>
      withExtra(
        `{${range(249_000)
          .map((index) => `"name ${index}":0.5`)
          .join()}}`,
      ),
    status: 200,
  },
  '8 MB of [[[…': { body: () => '['.repeat(ROOM), status: 400 },
  '8 MB of [{},{},…': { body: () => withExtra(`[${'{},'.repeat(ROOM / 3)}{}]`), status: 413 },
};

export function textOf({ body }: Shape): string {
  const value = body();
  return typeof value === 'string' ? value : JSON.stringify(value);
}
