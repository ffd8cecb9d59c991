import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import type { Assignment } from '../../experiments/assignment';
import { readQuestion } from '../../ranking/question';
import { generate, type Generation, type Task } from '../../search/generate';
import { SearchOptions } from '../../search/request';
import { textToStore } from '../services/log-entry';
import { readBody } from '../middleware/body';
import { ChatCompletion, ChatCompletionRequest, OPENAI_ERRORS, Sampling } from './chat-schema';
import { streamCompletion } from './chat-stream';
import { enrol, logWhenDone, replyTo, scorersFor } from '../services/reranking';
import type { Context, Route } from './route';

const DEFAULT_ANSWER_TOKENS = 2048;

export const postChatCompletions: Route = {
  method: 'post',
  path: '/v1/chat/completions',
  key: 'client',
  operationId: 'createChatCompletion',
  summary: "Generate candidates and return the best, in OpenAI's shape",
  body: ChatCompletionRequest,
  reply: ChatCompletion,
  errorShape: OPENAI_ERRORS,

  async handle(c) {
    const request = await readBody(c, ChatCompletionRequest);
    const task = taskOf(c, request);
    const { options, question } = task;
    const { defaults, rivals, ...assignment } = await enrol(c, {
      ...options,
      ...question,
      generates: true,
    });
    const generating = generate(task, { scorers: scorersFor(c), defaults }, c.req.raw.signal);

    // In a step search the reducer steers what is written, so one pool cannot speak for other arms.
    const comparable = (options.search ?? defaults.search ?? 'sample') === 'sample';
    const enrolment = { ...assignment, defaults, rivals: comparable ? rivals : undefined };
    const outcome = generating.then((generation) => ({
      ...generation,
      ...loggedPartsOf(generation, request.model),
    }));
    logWhenDone(c, enrolment, outcome);

    const completing = outcome.then((generation) =>
      completionOf(c, request.model, generation, enrolment),
    );
    return request.stream
      ? streamCompletion(c, completing, !!request.stream_options?.include_usage)
      : c.json(await completing);
  },
};

function completionOf(
  c: Context,
  model: string,
  generation: Generation,
  assignment: Assignment,
): ChatCompletion {
  const { decision, answer, finishReason, search, stoppedBy } = generation;
  const { calls, tokens, generated } = generation.generatorUsage;
  const message = { role: 'assistant', content: answer, refusal: null } as const;
  return {
    id: c.var.visit.id,
    object: 'chat.completion',
    created: Math.floor(c.var.visit.started / 1000),
    model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: finishReason }],
    usage: {
      prompt_tokens: tokens - generated,
      completion_tokens: generated,
      total_tokens: tokens,
    },
    stepvote: {
      ...replyTo(c, decision, assignment),
      search,
      stopped_by: stoppedBy,
      generator_calls: calls,
    },
  };
}

function taskOf(c: Context, request: ChatCompletionRequest): Task {
  const { generators } = servicesOf(c.env);
  const generator = generators.get(request.model);
  if (!generator) {
    const names = [...generators.keys()].join(', ') || 'none, because GENERATORS is not set';
    throw new StepvoteError('not_found', `no such generator; there are: ${names}`, 'model');
  }
  const given = request.stepvote ?? SearchOptions.parse({});
  // A continued message would start its grammar again, so a format rules out an arm's step search.
  const formatted = (request.response_format?.type ?? 'text') !== 'text';
  if (formatted && (given.search ?? 'sample') !== 'sample') {
    throw new StepvoteError('unsupported', 'works only with the sample search', 'response_format');
  }
  const options = {
    ...given,
    store: given.store ?? request.store,
    ...(formatted && { search: 'sample' as const }),
  };
  const question = {
    messages: request.messages.map(({ role, content }) => ({ role, content })),
    user: request.user,
  };
  textToStore({ ...question, store: options.store, candidates: [] });

  const messages = request.messages.map(({ role, content, name }) => ({ role, content, name }));
  if (options.options?.length)
    messages.at(-1)!.content = readQuestion({ ...question, options: options.options }).question;
  const sampling = Object.entries(request).filter(
    ([name, value]) => name in Sampling.shape && value !== null,
  );
  const max_tokens = request.max_completion_tokens ?? request.max_tokens ?? DEFAULT_ANSWER_TOKENS;
  const chat = {
    ...Object.fromEntries(sampling),
    messages,
    max_tokens,
    seed: request.seed ?? undefined,
  };
  return { generator, chat, question, options };
}

function loggedPartsOf({ decision, search, generatorUsage }: Generation, generator: string) {
  const more = { generator, search, generator_tokens: generatorUsage.tokens };
  try {
    return { more, text: textToStore(decision.request) };
  } catch (error) {
    // The candidates took the text past what the log can keep. That is refused, and logged too.
    if (!(error instanceof StepvoteError)) throw error;
    return { more, decision: { ...decision, error } };
  }
}
