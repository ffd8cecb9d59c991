import type * as z from 'zod';
import { StepvoteError } from '../../lib/errors';
import { parseJson, validate } from '../../lib/validation';
import type { Context } from './context';

const MAX_BODY_BYTES = 8 * 1024 * 1024;
const LINGER_MS = 500;

/** Reads the body as JSON whatever its content type, since `curl -d` calls it a form. */
export async function readBody<T extends z.ZodType>(c: Context, schema: T): Promise<z.output<T>> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const declaredTooLarge = Number(c.req.header('content-length')) > MAX_BODY_BYTES;
  if (
    declaredTooLarge ||
    !(await readUpTo(MAX_BODY_BYTES, c.req.raw, (chunk) => chunks.push(chunk)))
  ) {
    throw new StepvoteError('too_large', 'The body is larger than the limit of 8 MB.');
  }
  return validate(schema, parseJson(await new Blob(chunks).arrayBuffer(), 'The body'));
}

/**
 * Replying to a caller who is still sending resets the connection, and the reply is lost with it.
 * So an early refusal first discards what is on its way, for a bounded time and length.
 */
export async function discardBody({ req }: Context): Promise<void> {
  const discarding = readUpTo(2 * MAX_BODY_BYTES, req.raw, () => undefined).catch(() => undefined);
  await Promise.race([discarding, scheduler.wait(LINGER_MS)]);
}

/** Whether the body ended within `limit` bytes. */
async function readUpTo(
  limit: number,
  { body }: Request,
  take: (chunk: Uint8Array<ArrayBuffer>) => void,
): Promise<boolean> {
  let size = 0;
  for await (const chunk of (body as ReadableStream<Uint8Array<ArrayBuffer>> | null)?.values({
    preventCancel: true,
  }) ?? []) {
    size += chunk.length;
    if (size > limit) return false;
    take(chunk);
  }
  return true;
}
