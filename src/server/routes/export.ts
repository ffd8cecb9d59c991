import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { ADMIN_KEY, errors, route } from '../middleware/route';
import { servicesOf } from '../services';
import { exportRequests } from '../services/export';

const Query = z.strictObject({
  after: z
    .string()
    .optional()
    .describe('Start after this id. The `Link` header has it when there is more.'),
  limit: z.coerce.number().int().min(1).max(50_000).default(10_000),
});

export const getExport = route(
  createRoute({
    method: 'get',
    path: '/analytics/export',
    operationId: 'exportRequests',
    summary: 'Stream the requests sent with `store: true` as a pool file, oldest first',
    security: ADMIN_KEY,
    request: { query: Query },
    responses: {
      200: {
        description: 'Success.',
        content: { 'application/x-ndjson': { schema: z.string() } },
      },
      default: errors(),
    },
  }),
  async (c) => {
    const query = c.req.valid('query');
    const { lines, next } = await exportRequests(servicesOf(c.env), query);
    if (next) c.header('Link', `<?after=${next}&limit=${query.limit}>; rel="next"`);
    // The library takes any media type that ends in json for one JSON value.
    return c.body(lines, 200, { 'Content-Type': 'application/x-ndjson' }) as never;
  },
);
