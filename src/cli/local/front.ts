/** The local server's port. It passes requests to workerd, which can neither drain nor pause. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { v7 as uuid } from 'uuid';
import { STATUS, StepvoteError } from '../../lib/errors';
import type { Link } from './link';
import { Pending } from './pending';

export interface FrontOptions {
  port: number;
  link: Link;
  /** The Worker's reply waits for this, and is replaced by the error if it throws. */
  beforeReply: (request: IncomingMessage, status: number) => Promise<void>;
}

export interface Front {
  url: string;
  /** Keeps new requests waiting during `work`, which starts once the rest have their replies, or after `ms`. */
  pause(ms: number, work: () => Promise<void>): Promise<void>;
  /** Takes no new requests, and gives those in flight `ms` to finish. */
  close(ms: number): Promise<void>;
}

export async function openFront({ port, link, beforeReply }: FrontOptions): Promise<Front> {
  const [inFlight, atWorker] = [new Pending(), new Pending()];
  let paused: Promise<unknown> = Promise.resolve();
  const isClosing = (): boolean => !server.listening;

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (isClosing()) throw new StepvoteError('unavailable', 'The server is stopping.');
    await paused;
    if (response.destroyed) return;
    const reply = await atWorker.add(forward(link, request, response));
    reply.on('error', () => response.destroy());
    await beforeReply(request, reply.statusCode!);
    if (isClosing()) response.shouldKeepAlive = false;
    reply.pipe(response.writeHead(reply.statusCode!, endToEnd(reply.rawHeaders)));
  }

  // Callers alone close idle connections, so a request never crosses a close from this side.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    void inFlight.add(new Promise((resolve) => response.once('close', resolve)));
    relay(request, response).catch((error: unknown) => {
      refuse(response, error);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    pause(ms, work) {
      const done = paused.then(() => atWorker.settled(ms)).then(work);
      paused = done.catch(() => undefined);
      return done;
    },
    async close(ms) {
      server.close();
      await inFlight.settled(ms);
      server.closeAllConnections();
      await paused;
    },
  };
}

function forward(
  link: Link,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<IncomingMessage> {
  const { method, url: path, rawHeaders } = request;
  const sent = link({ method, path, headers: endToEnd(rawHeaders) });
  request.pipe(sent);
  response.once('close', () => {
    // Only a reset tells workerd that the caller has left. A finished exchange is already destroyed.
    // A socket that is closing cannot be reset, and after trying Node would never release it.
    if (!sent.destroyed && sent.socket?.writable) sent.socket.resetAndDestroy();
    sent.destroy();
    request.unpipe(sent).resume();
  });
  return new Promise((resolve, reject) => {
    sent.on('error', reject).once('response', (reply) => {
      // A refusal may have left the body unread, and workerd then drops the connection.
      if (reply.statusCode! >= 400) sent.shouldKeepAlive = false;
      resolve(reply);
    });
  });
}

/** Leaves out the names and values that are about one connection only. */
function endToEnd(rawHeaders: string[]): string[] {
  return rawHeaders.filter(
    (_, at) => !/^(connection|keep-alive|expect|upgrade)$/i.test(rawHeaders[at - (at % 2)]!),
  );
}

function refuse(response: ServerResponse, error: unknown): void {
  const message =
    error instanceof StepvoteError ? error.message : 'The local Worker did not answer.';
  response
    .writeHead(STATUS.unavailable, { 'content-type': 'application/json', connection: 'close' })
    .end(JSON.stringify({ error: { code: 'unavailable', message, request_id: uuid() } }));
}
