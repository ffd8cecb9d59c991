/** Serves the dashboard's files for a mounted app, whose host Worker has no assets of ours. */
import type { MiddlewareHandler } from 'hono';
import { basePath } from 'hono/route';
import { decodeBase64 } from 'hono/utils/encode';
import { getMimeType } from 'hono/utils/mime';

export interface Pages {
  /** By path, in base64. */
  files: Record<string, string>;
  headers: Record<string, string>;
}

const PAGE_FILES: Record<string, string> = { '/': '/index.html', '/docs': '/docs.html' };

/** The host's own routes come first, wherever it added them. */
export function servePages({ files, headers }: Pages): MiddlewareHandler {
  return async (c, next) => {
    const prefix = basePath(c).replace(/\/$/, '');
    const path = c.req.path.slice(prefix.length);
    const file = PAGE_FILES[path || '/'] ?? path;
    await next();
    if (c.res.status !== 404 || !Object.hasOwn(files, file)) return;
    // The pages' links are relative, and need the slash.
    c.res = path
      ? new Response(decodeBase64(files[file]!), { headers })
      : new Response(null, { status: 308, headers: { location: `${prefix}/` } });
    c.res.headers.set('content-type', getMimeType(file) ?? 'text/plain');
  };
}
