import { createRoute } from '@hono/zod-openapi';
import { FeedbackReply, FeedbackRequest } from '../../experiments/feedback';
import { CLIENT_KEY, jsonBody, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { takeFeedback } from '../services/feedback';

export const postFeedback = route(
  createRoute({
    method: 'post',
    path: '/feedback',
    operationId: 'feedback',
    summary: 'Give the right answer to a request, or a reward for the one that was served',
    security: CLIENT_KEY,
    request: { body: jsonBody(FeedbackRequest) },
    responses: replies(FeedbackReply),
  }),
  async (c) =>
    c.json(await takeFeedback(servicesOf(c.env), c.var.requestContext, c.req.valid('json')), 200),
);
