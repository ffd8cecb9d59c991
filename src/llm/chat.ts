import * as z from 'zod';
import { range, sum } from '../lib/numbers';
import type { Calls } from '../upstream/calls';
import { Token, Url } from '../upstream/config';
import { UpstreamError } from '../upstream/error';
import { readReply, send, type Call } from '../upstream/http';
import { runModel, type WorkersAi } from '../upstream/workers-ai';
import { estimateTokens, refuseTruncated } from './tokens';
import { LegacyReply, OpenAiReply, type Choice, type Completion } from './wire';

export const ChatConfig = z
  .strictObject({ url: Url.optional(), token: Token.optional(), model: z.string().min(1) })
  .refine(({ url, model }) => url !== undefined || model.startsWith('@cf/'), {
    path: ['url'],
    error: 'is needed unless the model is a Workers AI one (@cf/…)',
  });

export type ChatConfig = z.infer<typeof ChatConfig>;

export interface ChatRequest {
  messages: readonly { role: string; content: string | { text: string }[] }[];
  max_tokens: number;
  seed?: number;
  /** Ask for each token's likeliest alternatives. They are left out where the server has none. */
  logprobs?: boolean;
  /** Anything else, such as `temperature`, goes to the server as it is. */
  [setting: string]: unknown;
}

/** Chat completions over an OpenAI-compatible URL or Workers AI. It learns what its server lacks. */
export class Chat {
  readonly #legacy: boolean;
  readonly #supports: { n: boolean; logprobs: boolean; max_tokens: boolean };

  constructor(
    private readonly config: ChatConfig,
    private readonly ai?: WorkersAi,
  ) {
    this.#legacy = !config.url && config.model.startsWith('@cf/meta/');
    this.#supports = {
      n: !this.#legacy,
      logprobs: !this.#legacy,
      max_tokens: !!config.url || this.#legacy,
    };
  }

  /** `n` choices: from one call where the server honours `n`, else from a call each. */
  sample(request: ChatRequest, n: number, calls: Calls): Promise<Choice>[] {
    const together = this.#supports.n && n > 1 ? this.#complete(request, n, calls) : undefined;
    return range(n).map(async (index) => {
      // Calls with one seed would all give the same choice.
      const seed = request.seed === undefined ? undefined : request.seed + index;
      return (
        (await together)?.[index] ?? (await this.#complete({ ...request, seed }, 1, calls))[0]!
      );
    });
  }

  /** Workers AI has no free probe, so there only the binding's presence is checked. */
  async ready(calls: Calls): Promise<void> {
    const { url, token } = this.config;
    if (url) await calls.make((signal) => send({ url, token }, '/models', { signal }));
    else if (!this.ai) throw new UpstreamError('unreachable');
  }

  async #complete(request: ChatRequest, n: number, calls: Calls): Promise<Choice[]> {
    try {
      const { choices, usage } = await calls.make((signal) => this.#call(request, n, signal));
      if (choices.length < n) this.#supports.n = false;
      const prompt = request.messages
        .flatMap(({ content }) =>
          typeof content === 'string' ? content : content.map(({ text }) => text),
        )
        .join('\n');
      // Budgets must hold on a server that reports no usage, too.
      const generated =
        usage?.completion_tokens ?? sum(choices.map(({ text }) => estimateTokens(text)));
      calls.usage.generated += generated;
      calls.usage.tokens += generated + (usage?.prompt_tokens ?? estimateTokens(prompt));
      refuseTruncated(prompt, usage?.prompt_tokens);
      return choices;
    } catch (error) {
      if (error instanceof FeatureRefused) return this.#complete(request, n, calls);
      throw error;
    }
  }

  async #call(
    { max_tokens, logprobs, ...rest }: ChatRequest,
    n: number,
    signal: AbortSignal,
  ): Promise<Completion> {
    const { url, token, model } = this.config;
    const uses = {
      n: this.#supports.n && n > 1,
      logprobs: this.#supports.logprobs && !!logprobs,
      max_tokens: this.#supports.max_tokens,
    };
    const body = {
      ...rest,
      ...(url && { model }),
      ...(uses.n && { n }),
      ...(uses.logprobs && { logprobs: true, top_logprobs: 10 }),
      [uses.max_tokens ? 'max_tokens' : 'max_completion_tokens']: max_tokens,
    };
    const explain: Call['explain'] = (message, reason) => {
      const feature = reason === 'rejected' ? blamedIn(message) : undefined;
      if (!feature || !uses[feature]) return undefined;
      this.#supports[feature] = false;
      return new FeatureRefused();
    };

    const reply = url
      ? await send({ url, token }, '/chat/completions', { body, signal, explain })
      : await runModel(this.ai, model, { body, signal, explain });
    if (!this.#legacy) return readReply(OpenAiReply, reply);
    const { response, usage } = readReply(LegacyReply, reply);
    const text = typeof response === 'string' ? response : JSON.stringify(response);
    return {
      choices: [{ text, cutOff: (usage?.completion_tokens ?? 0) >= max_tokens, tokens: [] }],
      usage,
    };
  }
}

class FeatureRefused extends Error {}

/** Servers word a refusal of `n` in too many ways to list, so it is the suspect when no other is. */
function blamedIn(message: string): 'n' | 'logprobs' | 'max_tokens' {
  if (/logprob/i.test(message)) return 'logprobs';
  return /max_tokens.{0,80}use.{0,5}max_completion_tokens/is.test(message) ? 'max_tokens' : 'n';
}
