import * as z from 'zod';
import type { Services } from '.';
import type { FeedbackReply, FeedbackRequest } from '../../experiments/feedback';
import { StepvoteError } from '../../lib/errors';
import { reportFault } from '../../lib/report';
import { withinMs } from '../../lib/time';
import { GRAIN_MS } from '../store/rollups';
import { idAt } from '../store/sql';
import type { RequestContext } from './context';
import { recordFeedback, unknownRequest } from './grading';

const TIMEOUT_MS = 4_000;

/** Records feedback now, or queues it when its row is not there yet or D1 is down. */
export async function takeFeedback(
  { db, hash, writer, queue }: Services,
  { key, admin }: RequestContext,
  { gold, reward, withdraw, ...body }: FeedbackRequest,
): Promise<FeedbackReply> {
  const id = body.id.trim().toLowerCase();
  if (!z.uuidv7().safeParse(id).success) throw unknownRequest();
  const feedback = {
    id,
    gold: gold == null ? null : String(gold).trim(),
    reward,
    withdraw,
    at: Date.now(),
    key: admin ? undefined : key,
  };

  try {
    const recording = writer
      .flush((row) => row.id === id)
      .then(() => recordFeedback(db, hash, feedback));
    const recorded = await withinMs(TIMEOUT_MS, recording);
    if (recorded) return { id, status: 'recorded', ...recorded };
    // An id holds its time, and a row is never longer than a day on its way.
    if (id < idAt(feedback.at - GRAIN_MS.day) || id > idAt(feedback.at + GRAIN_MS.hour))
      throw unknownRequest();
  } catch (error) {
    if (error instanceof StepvoteError) throw error;
    reportFault('feedback_write_failed', id, error);
  }
  await queue.send({ kind: 'feedback', ...feedback });
  return { id, status: 'queued', correct: null };
}
