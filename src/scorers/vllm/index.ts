/** A PRM on a vLLM server. Each family of models has its own route there. */
import * as z from 'zod';
import { Token, Url, urlsOf } from '../../upstream/config';
import { send } from '../../upstream/http';
import { fromPassages } from '../passages';
import type { ScorerKind } from '../scorer';
import { qwenPrm } from './qwen';
import { versaPrm } from './versaprm';

export const VllmConfig = z.strictObject({
  kind: z.literal('vllm'),
  // The base URL that people have at hand ends in /v1, and not every route is under it.
  url: urlsOf(Url.transform((url) => url.replace(/\/v1$/, ''))),
  token: Token.optional(),
  model: z.string().min(1),
  /** As the GPU back end names them. */
  format: z.enum(['qwen', 'versaprm', 'versaprm-mmlu']).optional(),
  /** The ids of `+` and `-`. These are Llama 3's and Qwen's. */
  label_token_ids: z.tuple([z.int().min(0), z.int().min(0)]).default([10, 12]),
  context_tokens: z.int().min(256).default(4096),
});

type Config = z.infer<typeof VllmConfig>;

const VERSAPRM_RELEASE =
  /^UW-Madison-Lee-Lab\/VersaPRM|(^|\/)VersaPRM(-Base-[38]B|-Aug|-(Math|Small)-Subset)?\/?$/i;
const VERSAPRM_FAMILY = /versaprm|\b(llama|qwen)-prm800k/i;

export function vllm(config: Config, url: string): ScorerKind {
  const server = { ...config, url };
  const format = formatOf(config);
  return fromPassages({
    ...(format === 'qwen' ? qwenPrm(server) : versaPrm(server, format === 'versaprm-mmlu')),
    async ready(calls) {
      await calls.make((signal) => send(server, '/health', { signal }));
    },
  });
}

function formatOf({ model, format }: Config): NonNullable<Config['format']> {
  format ??= VERSAPRM_FAMILY.test(model) ? 'versaprm' : 'qwen';
  return format === 'versaprm' && VERSAPRM_RELEASE.test(model) ? 'versaprm-mmlu' : format;
}
