/** Stand-ins on loopback: for faults, and for services that tests cannot reach. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Seen {
  method: string;
  path: string;
  headers: IncomingMessage['headers'];
  body: any;
  closed: boolean;
}

/** Returns a `Response`, a value to send as JSON, or nothing after using `response` itself. */
export type Handler = (call: Seen, response: ServerResponse) => unknown;

export async function fakeUpstream(handler: Handler) {
  let open = 0;
  const server = createServer(async (request, response) => {
    upstream.mostAtOnce = Math.max(upstream.mostAtOnce, ++open);
    const raw = await text(request).catch(() => '');
    const call = {
      method: request.method!,
      path: request.url!,
      headers: request.headers,
      body: raw.startsWith('{') ? JSON.parse(raw) : raw,
      closed: false,
    };
    response.on('close', () => {
      call.closed = true;
      open--;
    });
    upstream.calls.push(call);
    // As a real server would, it answers 500 to a call that it cannot handle, such as a cut-off one.
    const reply = await (async () => upstream.handler(call, response))().catch(() =>
      failWith(500, 'unhandled'),
    );
    if (reply === undefined) return;
    const sent = reply instanceof Response ? reply : Response.json(reply);
    response.writeHead(sent.status, Object.fromEntries(sent.headers)).end(await sent.text());
  });
  // Miniflare opens a WebSocket beside each call to a remote binding. It is not one of our calls.
  server.on('upgrade', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const upstream = {
    url: `http://127.0.0.1:${port}`,
    handler,
    calls: [] as Seen[],
    mostAtOnce: 0,
    reset() {
      Object.assign(upstream, { handler, calls: [], mostAtOnce: 0 });
    },
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
    async restart() {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
  return upstream;
}

export type FakeUpstream = Awaited<ReturnType<typeof fakeUpstream>>;

/** A step scores the number that it holds in braces, as in "{0.3}", or else 0.9. */
export const markedScore = (step: string) => Number(/\{([\d.]+)\}/.exec(step)?.[1] ?? 0.9);

export const tritonInput = (call: Seen) => JSON.parse(call.body.inputs[0].data[0]);

export const tritonReply = (output: unknown) => ({
  model_name: 'prm',
  outputs: [
    {
      name: 'response',
      shape: [1, 1],
      datatype: 'BYTES',
      data: [typeof output === 'string' ? output : JSON.stringify(output)],
    },
  ],
});

export const healthyTriton: Handler = (call) => {
  if (call.path.endsWith('/ready')) return {};
  const { candidates } = tritonInput(call);
  return tritonReply({
    scores: candidates.map((steps: string[]) => steps.map(markedScore)),
    tokens: 100,
  });
};

export const failWith = (status: number, error: unknown, headers = {}) =>
  Response.json({ error }, { status, headers });
