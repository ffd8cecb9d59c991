/** Between OpenAI's chat completions and a search. */
import { StepvoteError } from '../../../lib/errors';
import type { Generator } from '../../../llm/generator';
import { readPrompt } from '../../../ranking/pool';
import type { Task } from '../../../search/generate';
import type { RequestContext } from '../../services/context';
import type { Completed, GenerationRequest } from '../../services/generating';
import { Sampling, type ChatCompletion, type ChatCompletionRequest } from './schema';

export function readChatRequest(
  body: ChatCompletionRequest,
  generators: ReadonlyMap<string, Generator>,
): { task: Task; request: GenerationRequest } {
  const generator = generators.get(body.model);
  if (!generator) {
    const names = [...generators.keys()].join(', ') || 'none, because GENERATORS is not set';
    throw new StepvoteError('not_found', `no such generator; there are: ${names}`, 'model');
  }
  const given = body.stepvote ?? {};
  // A continued message would start its grammar again, so a format rules out an arm's step search.
  const formatted = (body.response_format?.type ?? 'text') !== 'text';
  const needsSample = formatted
    ? 'response_format'
    : given.min_confidence != null && 'stepvote.min_confidence';
  if (needsSample && given.search && given.search !== 'sample') {
    throw new StepvoteError('unsupported', 'works only with the sample search', needsSample);
  }
  const request = {
    ...given,
    ...(needsSample && { search: 'sample' as const }),
    messages: body.messages.map(({ role, content }) => ({ role, content })),
    max_completion_tokens: body.max_completion_tokens ?? body.max_tokens,
    user: body.user,
    store: given.store ?? body.store,
  };

  const prompt = readPrompt(request);
  const messages = body.messages.map(({ role, content, name }) => ({ role, content, name }));
  if (given.options?.length) messages[prompt.askedIn]!.content = prompt.question;
  const sampling = Object.entries(body).filter(
    ([name, value]) => name in Sampling.shape && value !== null,
  );
  const chat = { ...Object.fromEntries(sampling), messages, seed: body.seed ?? undefined };
  return { task: { generator, chat, prompt }, request };
}

export function toCompletion(
  { id, started }: RequestContext,
  model: string,
  { reply, answer, finishReason, search, stoppedBy, generatorUsage }: Completed,
): ChatCompletion {
  const { calls, tokens, generated } = generatorUsage;
  const message = { role: 'assistant', content: answer, refusal: null } as const;
  return {
    id,
    object: 'chat.completion',
    created: Math.floor(started / 1000),
    model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: finishReason }],
    usage: {
      prompt_tokens: tokens - generated,
      completion_tokens: generated,
      total_tokens: tokens,
    },
    stepvote: { ...reply, search, stopped_by: stoppedBy, generator_calls: calls },
  };
}
