import type * as z from 'zod';
import { subrequestLimitIn, UpstreamError, type Reason } from './error';

export interface Endpoint {
  url: string;
  token?: string;
}

const REASON_BY_STATUS: Record<number, Reason> = {
  400: 'rejected',
  401: 'unauthorized',
  403: 'unauthorized',
  404: 'not_found',
  408: 'timeout',
  413: 'too_long',
  422: 'rejected',
  429: 'overloaded',
  502: 'unreachable',
  503: 'overloaded',
  504: 'timeout',
};

/** How vLLM, llama.cpp, Ollama and OpenAI say that a prompt does not fit. */
const TOO_LONG = /context[ _](length|size|window)|maximum model length/i;

export interface Call {
  signal: AbortSignal;
  headers?: Record<string, string>;
  /** Sent as JSON in a POST. Without one, the call is a GET. */
  body?: unknown;
  /** Recognises an error body that means something particular to this service. */
  explain?: (body: string, reason: Reason) => Error | undefined;
}

/** One HTTP call, giving the reply's text. Nothing of a failed reply is kept in the error. */
export async function send(
  { url, token }: Endpoint,
  path: string,
  { signal, headers, body, explain }: Call,
): Promise<string> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        ...headers,
        'content-type': 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(body),
      // A redirect would carry the token and users' text to a host that nobody configured.
      redirect: 'manual',
      signal,
    });
    text = await response.text();
  } catch (error) {
    // These calls change nothing upstream, so one on a dropped connection is safe to repeat.
    throw subrequestLimitIn(error) ?? new UpstreamError('unreachable', 0);
  }
  if (response.ok) return text;
  const failure = failureOf(response, text);
  throw explain?.(text, failure.reason) ?? failure;
}

function failureOf({ status, headers }: Response, body: string): UpstreamError {
  const reason = REASON_BY_STATUS[status] ?? 'failed';
  if (reason === 'rejected' && TOO_LONG.test(body)) return new UpstreamError('too_long');
  if (reason !== 'overloaded') return new UpstreamError(reason);
  const header = headers.get('retry-after') ?? '0';
  const waitMs = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return new UpstreamError(reason, waitMs > 0 ? waitMs : 0);
}

/** Reads an upstream's reply, whether it is JSON text or already parsed. */
export function readReply<T extends z.ZodType>(schema: T, reply: unknown): z.output<T> {
  try {
    return schema.parse(typeof reply === 'string' ? JSON.parse(reply) : reply);
  } catch {
    throw new UpstreamError('bad_reply');
  }
}
