/** OpenAI's chat completions, as far as stepvote honours them. */
import * as z from 'zod';
import { TextMessage } from '../../../conversations/messages';
import { STATUS, type ErrorShape } from '../../../lib/errors';
import { listOf } from '../../../lib/validation';
import { RerankReply } from '../../../ranking/reply';
import { RerankRequest } from '../../../ranking/request';
import { SEARCH_NAMES } from '../../../search';
import { SearchOptions } from '../../../search/request';

const ChatMessage = TextMessage.extend({
  name: z.string().optional(),
  // A client that sends a reply back as history includes these.
  refusal: z.null().optional(),
  annotations: z.array(z.unknown()).max(0).optional(),
});

/** Passed on to the generator as they are. */
export const Sampling = z.object({
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  presence_penalty: z.number().nullish(),
  frequency_penalty: z.number().nullish(),
  logit_bias: z.record(z.string(), z.number()).nullish(),
  stop: z.union([z.string(), listOf(z.string(), 16, 0)]).nullish(),
  reasoning_effort: z.string().nullish(),
  response_format: z.looseObject({ type: z.string() }).nullish(),
});

export const ChatCompletionRequest = z
  .strictObject({
    model: z.string().describe('One of GENERATORS.'),
    messages: listOf(ChatMessage, 1024),
    ...Sampling.shape,
    seed: z.int().nullish(),
    max_completion_tokens: z.int().min(1).nullish().describe('Limits one answer. Default: 2048.'),
    max_tokens: z.int().min(1).nullish(),
    stream: z.boolean().nullish(),
    stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
    user: RerankRequest.shape.user,
    store: RerankRequest.shape.store,
    metadata: z.looseObject({}).nullish().describe('Accepted, and not kept.'),
    n: z.literal(1, 'only the winner is returned; stepvote.n sets how many are sampled').nullish(),
    tools: z.array(z.unknown()).max(0, 'tools are not supported').nullish(),
    tool_choice: z.literal('none', 'tools are not supported').nullish(),
    logprobs: z.literal(false, 'log-probabilities are not supported').nullish(),
    stepvote: SearchOptions.nullish(),
  })
  .meta({ id: 'ChatCompletionRequest' });

export type ChatCompletionRequest = z.infer<typeof ChatCompletionRequest>;

export const ChatCompletion = z
  .object({
    id: z.string(),
    object: z.literal('chat.completion'),
    created: z.int(),
    model: z.string(),
    choices: z.tuple([
      z.object({
        index: z.literal(0),
        message: z.object({ role: z.literal('assistant'), content: z.string(), refusal: z.null() }),
        logprobs: z.null(),
        finish_reason: z.enum(['stop', 'length']),
      }),
    ]),
    usage: z
      .object({ prompt_tokens: z.int(), completion_tokens: z.int(), total_tokens: z.int() })
      .describe("Summed over all of the generator's calls. The scorer's are in `stepvote.usage`."),
    stepvote: z.object({
      ...RerankReply.shape,
      search: z.enum(SEARCH_NAMES),
      stopped_by: z
        .enum(['calls', 'tokens', 'steps', 'time'])
        .nullable()
        .describe('The budget that ran out, if one did.'),
      generator_calls: z.int(),
    }),
  })
  .meta({ id: 'ChatCompletion' });

export type ChatCompletion = z.infer<typeof ChatCompletion>;

export const OPENAI_ERRORS: ErrorShape = {
  schema: z
    .object({
      error: z.object({
        message: z.string(),
        type: z.string(),
        param: z.string().nullable(),
        code: z.string(),
        request_id: z.string(),
      }),
    })
    .meta({ id: 'OpenAiError' }),
  of: ({ code, message, path }, request_id) => ({
    error: {
      message,
      type: STATUS[code] < 500 ? 'invalid_request_error' : 'server_error',
      param: path ?? null,
      code,
      request_id,
    },
  }),
};
