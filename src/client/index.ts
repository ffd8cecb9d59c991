/** A typed client for a stepvote deployment. It needs only `fetch`. */
import { parseOrNull } from '../lib/json';
import type {
  ErrorCode,
  ErrorReply,
  FeedbackReply,
  FeedbackRequest,
  RerankReply,
  RerankRequest,
} from './types';

export type { FeedbackReply, FeedbackRequest, RerankReply, RerankRequest };

export interface ClientOptions {
  url: string;
  key: string;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** How long to wait for the reply. Default: the request's `timeout_ms` and 5 seconds, else 5 minutes. */
  timeoutMs?: number;
}

/** The server's error, or one of the client's own three. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: ErrorCode | 'unreachable' | 'timeout' | 'bad_reply',
    message: string,
    readonly details: {
      status?: number;
      requestId?: string;
      path?: string;
      retryAfterMs?: number;
    } = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/**
 * @example
 * const stepvote = new Stepvote({ url: 'https://stepvote.example.com', key });
 * const { answer, winner } = await stepvote.rerank({ question, candidates });
 */
export class Stepvote {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  rerank(request: RerankRequest, options: CallOptions = {}): Promise<RerankReply> {
    const timeoutMs =
      options.timeoutMs ?? (request.timeout_ms ? request.timeout_ms + 5_000 : undefined);
    return this.call('POST', '/rerank', request, { ...options, timeoutMs });
  }

  feedback(request: FeedbackRequest, options?: CallOptions): Promise<FeedbackReply> {
    return this.call('POST', '/feedback', request, options);
  }

  /** Any route that speaks JSON. */
  async call<T>(
    method: string,
    path: string,
    body?: unknown,
    { signal, timeoutMs = 300_000 }: CallOptions = {},
  ): Promise<T> {
    const { url, key, fetch: send = fetch } = this.#options;
    const timeout = AbortSignal.timeout(timeoutMs);
    let response: Response;
    let reply: unknown;
    try {
      response = await send(url.replace(/\/+$/, '') + path, {
        method,
        headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      reply = parseOrNull(await response.text());
    } catch (cause) {
      signal?.throwIfAborted();
      if (timeout.aborted)
        throw new ApiError('timeout', `No reply from ${url} in ${timeoutMs} ms.`);
      throw new ApiError('unreachable', `Could not reach ${url}.`, {}, { cause });
    }
    if (response.ok && reply) return reply as T;

    const { status, headers } = response;
    const { error } = (reply ?? {}) as Partial<ErrorReply>;
    if (!error?.code)
      throw new ApiError('bad_reply', `${url} answered ${status}, but not as stepvote does.`, {
        status,
      });
    const retryAfterMs = Number(headers.get('retry-after')) * 1000 || undefined;
    throw new ApiError(error.code, error.message, {
      status,
      requestId: error.request_id,
      path: error.path,
      retryAfterMs,
    });
  }
}
