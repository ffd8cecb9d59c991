import type * as z from 'zod';
import { StepvoteError } from '../../lib/errors';
import { parseJson, validate } from '../../lib/validation';
import { sizeOfJson } from '../../text/json-size';
import { MAX_BODY_BYTES, type Share } from '../services/admission';
import type { Context } from './context';

const MAX_DEPTH = 256;
const MAX_VALUES = 500_000;
/** As much of a share as text that takes the same memory. */
const BYTES_PER_VALUE = MAX_BODY_BYTES / MAX_VALUES;
const BYTES_PER_REQUEST = 4_096;

/** Counted in ticks, so that time which the isolate spends on other requests is not held against a caller. */
const LINGER = { tickMs: 100, silentTicks: 10, ticks: 50 };

/** Reads the body as JSON whatever its content type, since `curl -d` calls it a form. */
export async function readBody<T extends z.ZodType>(
  { req }: Context,
  schema: T,
  share: Share,
): Promise<z.output<T>> {
  const admit = (bytes: number) => {
    if (bytes > MAX_BODY_BYTES)
      throw new StepvoteError('too_large', 'The body is larger than the limit of 8 MB.');
    share.growTo(BYTES_PER_REQUEST + bytes);
  };
  admit(Number(req.header('content-length')) || 0);
  const bytes = await bytesOf(req.raw, admit);
  // A route whose fields are all optional needs no body.
  const withoutBody = bytes.length === 0 ? schema.safeParse({}) : undefined;
  if (withoutBody?.success) return withoutBody.data;

  const { depth, values } = sizeOfJson(bytes);
  if (depth > MAX_DEPTH) {
    throw new StepvoteError(
      'invalid_json',
      `The body nests deeper than the limit of ${MAX_DEPTH}.`,
    );
  }
  if (values > MAX_VALUES) {
    throw new StepvoteError(
      'too_large',
      `The body holds more than the limit of ${MAX_VALUES} JSON values. Leave out any logprobs.`,
    );
  }
  admit(Math.min(MAX_BODY_BYTES, bytes.length + values * BYTES_PER_VALUE));
  return validate(schema, parseJson(bytes, 'The body'));
}

/**
 * Replying to a caller who is still sending resets the connection, and the reply is lost with it.
 * So an early refusal first discards what is on its way, for a bounded time and length.
 */
export async function discardBody({ req }: Context): Promise<void> {
  let [size, silent, ended] = [0, 0, false as boolean];
  const discard = async () => {
    for await (const { length } of chunksOf(req.raw)) {
      silent = 0;
      if ((size += length) > 2 * MAX_BODY_BYTES) return;
    }
  };
  const discarding = discard()
    .catch(() => undefined)
    .then(() => (ended = true));
  for (let tick = 0; !ended && tick < LINGER.ticks && silent++ < LINGER.silentTicks; tick++) {
    await Promise.race([discarding, scheduler.wait(LINGER.tickMs)]);
  }
}

/** `admit` is told the size so far, and throws to stop the reading. */
async function bytesOf(request: Request, admit: (bytes: number) => void): Promise<Uint8Array> {
  const chunks: Chunk[] = [];
  let size = 0;
  for await (const chunk of chunksOf(request)) {
    admit((size += chunk.length));
    chunks.push(chunk);
  }
  return new Blob(chunks).bytes();
}

type Chunk = Uint8Array<ArrayBuffer>;

function chunksOf({ body }: Request): AsyncIterable<Chunk> | Chunk[] {
  return (body as ReadableStream<Chunk> | null)?.values({ preventCancel: true }) ?? [];
}
