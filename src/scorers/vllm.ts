/** Qwen2.5-Math-PRM on vLLM's pooling runner, which gives `[bad, good]` at each `<extra_0>`. */
import * as z from 'zod';
import { asPlainText } from '../llm/tokens';
import { Token, Url } from '../upstream/config';
import { UpstreamError } from '../upstream/error';
import { readReply, send } from '../upstream/http';
import { fromPassages, type Passage } from './passages';
import type { ScorerKind } from './scorer';

export const VllmConfig = z.strictObject({
  kind: z.literal('vllm'),
  // The base URL that people have at hand ends in /v1, and /pooling is not under it.
  url: Url.transform((url) => url.replace(/\/v1$/, '')),
  token: Token.optional(),
  model: z.string().min(1),
  context_tokens: z.int().min(256).default(4096),
});

/** The model was trained with this system message. */
const SYSTEM = String.raw`Please reason step by step, and put your final answer within \boxed{}.`;
const TEMPLATE_TOKENS = 40;

const Reply = z.object({
  data: z.array(z.object({ index: z.int(), data: z.array(z.tuple([z.number(), z.number()])) })),
  usage: z.object({ prompt_tokens: z.int() }).nullish(),
});

export function vllm({
  url,
  token,
  model,
  context_tokens,
}: z.infer<typeof VllmConfig>): ScorerKind {
  return fromPassages({
    capacity: context_tokens - TEMPLATE_TOKENS,
    stepsPerPassage: Infinity,
    passagesPerBatch: 32,
    callsPerBatch: 1,

    async scorePassages(passages, calls) {
      const body = { model, input: passages.map(promptFor), task: 'token_classify' };
      const { data, usage } = readReply(
        Reply,
        await calls.make((signal) => send({ url, token }, '/pooling', { body, signal })),
      );
      calls.usage.tokens += usage?.prompt_tokens ?? 0;
      return passages.map(({ before, targets }, position) => {
        const rows = data.find(({ index }) => index === position)?.data;
        if (rows?.length !== before.length + targets.length) throw new UpstreamError('bad_reply');
        return rows.slice(before.length).map(([, good]) => ({ score: good }));
      });
    },

    async ready(calls) {
      await calls.make((signal) => send({ url, token }, '/health', { signal }));
    },
  });
}

function promptFor({ question, before, targets }: Passage): string {
  const steps = [...before, ...targets].map(({ text }) => `${asPlainText(text)}<extra_0>`).join('');
  const turns = [`system\n${SYSTEM}`, `user\n${asPlainText(question)}`, `assistant\n${steps}`];
  return `${turns.map((turn) => `<|im_start|>${turn}<|im_end|>`).join('\n')}<|endoftext|>`;
}
