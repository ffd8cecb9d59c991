import * as z from 'zod';
import { range, sum } from '../lib/numbers';
import { TryAgain, type Calls } from '../upstream/calls';
import { Token, Url } from '../upstream/config';
import { UpstreamError } from '../upstream/error';
import { readReply, send, type Call } from '../upstream/http';
import { runModel, type WorkersAi } from '../upstream/workers-ai';
import { Refusals, suspectsIn, type Feature } from './refusals';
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

const PROBE: ChatRequest = { messages: [{ role: 'user', content: 'Say OK.' }], max_tokens: 16 };

/** Chat completions over an OpenAI-compatible URL or Workers AI. It learns what its server lacks. */
export class Chat {
  readonly #legacy: boolean;
  /** What its API never has. */
  readonly #lacks: Feature[];
  readonly #refusals = new Refusals();

  constructor(
    private readonly config: ChatConfig,
    private readonly ai?: WorkersAi,
  ) {
    this.#legacy = !config.url && config.model.startsWith('@cf/meta/');
    this.#lacks = this.#legacy ? ['n', 'logprobs'] : config.url ? [] : ['max_tokens'];
  }

  /** `n` choices: from one call where the server honours `n`, else from a call each. */
  sample(request: ChatRequest, n: number, calls: Calls): Promise<Choice>[] {
    const sharesCall = this.#featuresFor(request, n).includes('n');
    const together = sharesCall ? this.#complete(request, n, calls) : undefined;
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

  /** The least call that shows the model at work, for a circuit breaker. */
  async probe(calls: Calls): Promise<void> {
    await this.#complete(PROBE, 1, calls);
  }

  async #complete(request: ChatRequest, n: number, calls: Calls): Promise<Choice[]> {
    const { choices, usage } = await this.#negotiate(request, n, calls);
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
  }

  /**
   * Calls again without each feature that a refusal may be about. Only a call that then succeeds
   * shows that the server lacks it; otherwise the fault was the request's own.
   */
  #negotiate(request: ChatRequest, n: number, calls: Calls): Promise<Completion> {
    const dropped: Feature[] = [];
    return calls.make(async (signal) => {
      const features = this.#featuresFor(request, n).filter((one) => !dropped.includes(one));
      const explain: Call['explain'] = (message, reason) => {
        const suspect = suspectsIn(message).find((one) => features.includes(one));
        if (reason !== 'rejected' || !suspect) return undefined;
        dropped.push(suspect);
        return new TryAgain();
      };
      const completion = await this.#call(request, n, features, { signal, explain });
      for (const feature of dropped) this.#refusals.add(feature, request, n);
      const ignoresN = features.includes('n') && completion.choices.length === 1;
      if (ignoresN) this.#refusals.add('n', request, 2);
      return completion;
    });
  }

  #featuresFor(request: ChatRequest, n: number): Feature[] {
    const wanted = { n: n > 1, logprobs: request.logprobs, max_tokens: true };
    return (Object.keys(wanted) as Feature[]).filter(
      (one) => wanted[one] && !this.#lacks.includes(one) && !this.#refusals.has(one, request, n),
    );
  }

  async #call(
    { max_tokens, logprobs, ...rest }: ChatRequest,
    n: number,
    features: Feature[],
    call: Call,
  ): Promise<Completion> {
    const { url, token, model } = this.config;
    const body = {
      ...rest,
      ...(url && { model }),
      ...(features.includes('n') && { n }),
      ...(features.includes('logprobs') && { logprobs, top_logprobs: 10 }),
      [features.includes('max_tokens') ? 'max_tokens' : 'max_completion_tokens']: max_tokens,
    };

    const reply = url
      ? await send({ url, token }, '/chat/completions', { ...call, body })
      : await runModel(this.ai, model, { ...call, body });
    if (!this.#legacy) return readReply(OpenAiReply, reply);
    const { response, usage } = readReply(LegacyReply, reply);
    const text = typeof response === 'string' ? response : JSON.stringify(response);
    return {
      choices: [{ text, cutOff: (usage?.completion_tokens ?? 0) >= max_tokens, tokens: [] }],
      usage,
    };
  }
}
