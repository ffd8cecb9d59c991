/** What `store: true` keeps of a request. */
import { withoutHttpExchanges } from '../../conversations/ai-sdk';
import { withoutPayload } from '../../conversations/parts';
import { StepvoteError } from '../../lib/errors';
import { promptFieldsOf, type Pool } from '../../ranking/pool';
import type { StoredText } from '../store/schema';

/** A D1 row holds 2,000,000 bytes, and a gold answer may join the text later. */
const MAX_TEXT_BYTES = 1_980_000;

/**
 * The request's text as JSON, as it was sent, less the images, audio and files that `pool` left
 * out. Call it before scoring: too much is refused.
 */
export function textToStore(
  request: StoredText,
  pool: Pick<Pool, 'prompt' | 'candidates'>,
): string {
  const unreadable = [
    ...pool.prompt.omissions,
    ...pool.candidates.flatMap((candidate) => candidate.unreadable),
  ];
  const stubs = new Map<unknown, object>(
    unreadable.map((part) => [part.source, withoutPayload(part)]),
  );
  // A LangChain message that was spread holds its content again in `lc_kwargs`.
  const withStubs = (key: string, value: unknown) =>
    key === 'lc_kwargs' ? undefined : (stubs.get(value) ?? value);
  const text = JSON.stringify(
    { ...promptFieldsOf(request), candidates: request.candidates.map(withoutHttpExchanges) },
    stubs.size > 0 ? withStubs : undefined,
  );
  const bytes = new TextEncoder().encode(text).length;
  if (bytes <= MAX_TEXT_BYTES) return text;
  throw new StepvoteError(
    'too_large',
    `${bytes} bytes of text is more than the ${MAX_TEXT_BYTES} that the log can keep`,
    'store',
  );
}
