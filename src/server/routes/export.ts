import * as z from 'zod';
import { servicesOf } from '../services';
import { planExport, readExportPage } from '../store/samples';
import { validate } from '../../lib/validation';
import type { Route } from './route';

const Query = z.strictObject({
  after: z
    .string()
    .optional()
    .describe('Start after this id. The `Link` header has it when there is more.'),
  limit: z.coerce.number().int().min(1).max(50_000).default(10_000),
});

export const getExport: Route = {
  method: 'get',
  path: '/analytics/export',
  key: 'admin',
  operationId: 'exportRequests',
  summary: 'Stream the requests sent with `store: true` as a pool file, oldest first',
  query: Query,
  reply: z.string(),
  replyType: 'application/x-ndjson',

  async handle(c) {
    const { db } = servicesOf(c.env);
    const query = validate(Query, c.req.query());
    const { pages, next } = await planExport(db, query);
    if (next) c.header('Link', `<?after=${next}&limit=${query.limit}>; rel="next"`);
    async function* lines(): AsyncGenerator<Uint8Array> {
      for (const page of pages) {
        const rows = await readExportPage(db, page);
        yield new TextEncoder().encode(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
      }
    }
    return c.body(streamOf(lines()), 200, { 'Content-Type': 'application/x-ndjson' });
  },
};

/** Reads a page only when the caller has taken the one before. */
function streamOf(chunks: AsyncIterator<Uint8Array, void>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const chunk = await chunks.next();
      if (chunk.done) controller.close();
      else controller.enqueue(chunk.value);
    },
  });
}
