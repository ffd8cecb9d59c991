import * as z from 'zod';
import { listOf } from '../lib/validation';
import { AGGREGATOR_NAMES } from './aggregators';
import { REDUCER_NAMES } from './reducers';

export const MAX_CANDIDATES = 256;
export const MAX_STEPS = 512;
export const MAX_TIMEOUT_MS = 3_600_000;

export const Score = z.number().min(0).max(1);
export const LogitBias = z.number().min(0.01).max(0.99);
export const Label = z.string().trim().normalize('NFKC').min(1).max(64);

export const Answer = z
  .union([z.string(), z.number()], 'expected a string or a number')
  .refine(
    (answer) => typeof answer === 'string' || Math.abs(answer) <= Number.MAX_SAFE_INTEGER,
    'a JSON number this large has lost digits; send it as a string',
  );

const CandidateObject = z
  .strictObject({
    id: z
      .union([z.string().max(256), z.number()])
      .nullish()
      .describe('Returned with the result.'),
    text: z.string().nullish().describe('The solution, which is split into steps.'),
    steps: listOf(z.string(), MAX_STEPS, 0).nullish().describe('The solution, already split.'),
    finish_reason: z.string().nullish().describe('`length` marks the candidate as cut off.'),
    answer: Answer.nullish().describe('Used in place of the answer in the text.'),
    score: Score.nullish().describe('Your own score. No scorer is called when all bring one.'),
    step_scores: listOf(Score, MAX_STEPS, 0).nullish().describe('Your own score for each step.'),
  })
  .refine(({ text, steps }) => (text == null) !== (steps == null), 'needs either text or steps')
  .refine(({ score, step_scores }) => score == null || step_scores == null, {
    path: ['score'],
    error: 'give either score or step_scores',
  });

export type CandidateObject = z.infer<typeof CandidateObject>;

export const Message = z.strictObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union(
    [z.string(), listOf(z.strictObject({ type: z.literal('text'), text: z.string() }), 64)],
    'expected a string or a list of text parts',
  ),
});

export type Message = z.infer<typeof Message>;

/** The fields that say how to choose. */
export const StrategyFields = z.strictObject({
  scorer: Label.nullish().describe('A configured scorer. Default: the first.'),
  reducer: z
    .enum(REDUCER_NAMES)
    .nullish()
    .describe('Default: `min`, or `mean` for an open-ended pool.'),
  aggregator: z
    .enum(AGGREGATOR_NAMES)
    .nullish()
    .describe('Default: `wmv`, or `bon` for an open-ended pool.'),
  b: LogitBias.nullish().describe("The logit vote's neutral score. Default: the scorer's."),
  scoring: z
    .enum(['full', 'lazy'])
    .nullish()
    .describe('`lazy` scores only what could change the answer. Default: `full`.'),
});

export type StrategyFields = z.infer<typeof StrategyFields>;

export const RerankRequest = z
  .strictObject({
    question: z.string().nullish(),
    messages: listOf(Message, 1024)
      .nullish()
      .describe('A conversation that ends with the question, in place of `question`.'),
    candidates: listOf(
      z.union([z.string(), CandidateObject], 'expected a string, or an object with text or steps'),
      MAX_CANDIDATES,
    ),
    options: listOf(z.string(), 26, 0).nullish().describe('Multiple choice: the texts of A, B, …'),
    answer_format: z
      .enum(['auto', 'math', 'text', 'exact', 'none'])
      .nullish()
      .describe('How answers are compared. `none` is an open-ended pool. Default: `auto`.'),
    ...StrategyFields.shape,
    top_n: z.int().min(1).nullish().describe('How many results to return. Default: all.'),
    domain: Label.nullish().describe('A label of your own, kept in the log in the clear.'),
    user: z
      .string()
      .min(1)
      .max(256)
      .nullish()
      .describe('Your end user, kept in the log as a keyed hash.'),
    store: z.boolean().nullish().describe('Keep the text in the log. Default: false.'),
    timeout_ms: z
      .int()
      .min(1)
      .max(MAX_TIMEOUT_MS)
      .nullish()
      .describe("The deadline. Default: the scorer's, else 30000."),
    on_scorer_error: z.enum(['degrade', 'fail']).nullish().describe('Default: `degrade`.'),
  })
  .meta({
    id: 'RerankRequest',
    example: {
      question: 'What is 17 × 3?',
      candidates: [
        '10 × 3 = 30 and 7 × 3 = 21.\n\n30 + 21 = 51.\n\nThe answer is 51.',
        '10 × 3 = 30 and 7 × 3 = 24.\n\n30 + 24 = 54.\n\nThe answer is 54.',
      ],
    },
  });

export type RerankRequest = z.infer<typeof RerankRequest>;
