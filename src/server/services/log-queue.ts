/** Where log entries wait while D1 refuses them, and feedback waits for its request's row. */
import { asc, count, eq } from 'drizzle-orm';
import { v7 as uuid } from 'uuid';
import { StepvoteError } from '../../lib/errors';
import { range } from '../../lib/numbers';
import { reportFault } from '../../lib/report';
import type { Entry } from '../store/entry';
import type { Feedback } from '../store/feedback';
import { writeEntries, type Database } from '../store/log';
import { withRoom } from '../store/retention';
import { parts } from '../store/schema';
import { recordFeedback } from './grading';
import type { Hash } from './hash';

/** A message holds 128 KB. */
const PART_CHARS = 120_000;
const MAX_DELAY_SECONDS = 900;

interface Part {
  kind: 'entries';
  /** Shared by the parts of one batch. */
  id: string;
  part: number;
  of: number;
  text: string;
}

export type LogMessage = Part | ({ kind: 'feedback' } & Feedback);

export type LogQueue = Queue<LogMessage>;

export async function enqueue(queue: LogQueue, entries: readonly Entry[]): Promise<void> {
  // In ASCII, a character is a byte and a cut cannot fall inside one.
  const json = JSON.stringify(entries).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const [id, of] = [uuid(), Math.ceil(json.length / PART_CHARS)];
  const send = (part: number) => {
    // A slice of a string that was once wide would still be sent at two bytes a character.
    const text = new TextDecoder().decode(
      new TextEncoder().encode(json.slice(part * PART_CHARS, (part + 1) * PART_CHARS)),
    );
    return queue.send({ kind: 'entries', id, part, of, text }, { contentType: 'v8' });
  };
  await Promise.all(range(of).map(send));
}

/** A message that keeps failing is tried for about a day, then goes to the dead-letter queue. */
export async function consume(
  { messages }: MessageBatch<LogMessage>,
  db: Database,
  hash: Hash,
): Promise<void> {
  for (const message of messages) {
    const { body, attempts } = message;
    const handling =
      body.kind === 'entries' ? receivePart(db, body) : receiveFeedback(db, hash, body);
    const done = await handling.catch((error: unknown) => {
      reportFault('queue_write_failed', body.id, error);
      return false;
    });
    if (done) message.ack();
    else
      message.retry({
        delaySeconds: Math.min(Math.ceil(1.5 ** (attempts - 1)), MAX_DELAY_SECONDS),
      });
  }
}

async function receivePart(db: Database, { id, part, of, text }: Part): Promise<boolean> {
  if (of === 1) {
    await writeEntries(db, JSON.parse(text) as Entry[]);
    return true;
  }
  const ours = eq(parts.id, id);
  const [, [arrived]] = await withRoom(db.$client, () =>
    db.batch([
      db.insert(parts).values({ id, part, text }).onConflictDoNothing(),
      db.select({ parts: count() }).from(parts).where(ours),
    ]),
  );
  if (arrived!.parts < of) return true;
  const all = await db.select().from(parts).where(ours).orderBy(asc(parts.part));
  await writeEntries(db, JSON.parse(all.map((piece) => piece.text).join('')) as Entry[]);
  await db.delete(parts).where(ours);
  return true;
}

/** False while the request has no row. */
async function receiveFeedback(db: Database, hash: Hash, feedback: Feedback): Promise<boolean> {
  try {
    return (await recordFeedback(db, hash, feedback)) !== undefined;
  } catch (error) {
    if (!(error instanceof StepvoteError)) throw error;
    // The caller is no longer there to be told that its request was erased, or is another key's.
    if (error.path !== 'gold') {
      reportFault(`feedback_${error.code}`, feedback.id, error);
      return true;
    }
    // Nor that its gold answer names no option. Its reward still counts.
    reportFault('gold_unreadable', feedback.id, error);
    return receiveFeedback(db, hash, { ...feedback, gold: null });
  }
}
