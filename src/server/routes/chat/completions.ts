import { createRoute } from '@hono/zod-openapi';
import { CLIENT_KEY, jsonBody, replies, route } from '../../middleware/route';
import { servicesOf } from '../../services';
import { startGenerating } from '../../services/generating';
import { readChatRequest, toCompletion } from './convert';
import { ChatCompletion, ChatCompletionRequest, OPENAI_ERRORS } from './schema';
import { streamCompletion } from './stream';

export const postChatCompletions = route(
  createRoute({
    method: 'post',
    path: '/v1/chat/completions',
    operationId: 'createChatCompletion',
    summary: "Generate candidates and return the best, in OpenAI's shape",
    security: CLIENT_KEY,
    request: { body: jsonBody(ChatCompletionRequest) },
    responses: replies(ChatCompletion, OPENAI_ERRORS),
  }),
  async (c) => {
    const [services, context, body] = [
      servicesOf(c.env),
      c.var.requestContext,
      c.req.valid('json'),
    ];
    const { task, request } = readChatRequest(body, services.generators);
    const { completing } = await startGenerating(services, context, task, request);
    const completion = completing.then((done) => toCompletion(context, done));
    // The declaration describes the plain reply. A stream is the same one in chunks.
    if (body.stream)
      return (await streamCompletion(c, completion, !!body.stream_options?.include_usage)) as never;
    return c.json(await completion, 200);
  },
);
