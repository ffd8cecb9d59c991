import * as z from 'zod';
import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import { FeedbackReply, FeedbackRequest } from '../../experiments/feedback';
import { reportFault } from '../../lib/report';
import { recordFeedback } from '../store/feedback';
import { GRAIN_MS } from '../store/rollups';
import { idAt } from '../store/sql';
import { withinMs } from '../../lib/time';
import { readBody } from '../middleware/body';
import type { Route } from './route';

const TIMEOUT_MS = 4_000;

export const postFeedback: Route = {
  method: 'post',
  path: '/feedback',
  key: 'client',
  operationId: 'feedback',
  summary: 'Give the right answer to a request, or a reward for the one that was served',
  body: FeedbackRequest,
  reply: FeedbackReply,

  async handle(c) {
    const { db, hash, writer } = servicesOf(c.env);
    const { gold, reward, ...body } = await readBody(c, FeedbackRequest);
    const id = body.id.trim().toLowerCase();
    const unknown = new StepvoteError(
      'not_found',
      'no such request, or it is past retention',
      'id',
    );
    if (!z.uuidv7().safeParse(id).success) throw unknown;
    const feedback = {
      id,
      gold: gold == null ? null : String(gold).trim(),
      reward,
      at: Date.now(),
    };

    try {
      const recording = writer
        .settle((row) => row.id === id)
        .then(() => recordFeedback(db, hash, feedback));
      const recorded = await withinMs(TIMEOUT_MS, recording);
      if (recorded) return c.json({ id, status: 'recorded', ...recorded });
      // An id holds its time, and a row is never longer than a day on its way.
      if (id < idAt(feedback.at - GRAIN_MS.day) || id > idAt(feedback.at + GRAIN_MS.hour))
        throw unknown;
    } catch (error) {
      if (error instanceof StepvoteError) throw error;
      reportFault('feedback_write_failed', id, error);
    }
    await c.env.LOG_QUEUE.send({ kind: 'feedback', ...feedback });
    return c.json({ id, status: 'queued', correct: null });
  },
};
