/** One loopback server as Triton, vLLM and a generator, with the faults that a prompt can ask for. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../../src/lib/numbers';

/** Put in a prompt, each makes the server fail on it. */
export const FAULTS = { refused: 'REFUSE-THIS', crashes: 'CRASH-ON-THIS', slow: 'HANG-ON-THIS' };

interface Body {
  n?: number;
  input: string[];
  inputs: [{ data: [string] }];
}

/** The text of each sample in one call to the generator. */
type Writer = (sample: number) => string;

const REPLIES: Record<string, (body: Body, write: Writer) => object> = {
  '/v2/models/prm/infer': ({ inputs }) => {
    const { candidates } = JSON.parse(inputs[0].data[0]) as { candidates: string[][] };
    const scores = candidates.map((steps) => steps.map(({ length }) => (length % 97) / 97));
    return { outputs: [{ data: [JSON.stringify({ scores, tokens: 1 })] }] };
  },
  '/pooling': ({ input }) => ({
    data: input.map((prompt, index) => ({
      index,
      data: range(prompt.split('<extra_0>').length - 1).map(() => [0.3, 0.7]),
    })),
  }),
  '/chat/completions': ({ n = 1 }, write) => ({
    choices: range(n).map((index) => ({
      message: { content: write(index) },
      finish_reason: 'stop',
    })),
  }),
};

export async function standIn(
  delayMs = 0,
  write: Writer = (sample) => `The answer is ${sample % 2}.`,
) {
  let held = Promise.resolve();
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    void (async () => {
      const body = await text(request);
      await Promise.all([held, sleep(delayMs)]);
      if (body.includes(FAULTS.slow)) return;
      if (body.includes(FAULTS.refused)) response.writeHead(400).end('No.');
      else if (body.includes(FAULTS.crashes)) response.writeHead(500).end('Oh.');
      else response.end(JSON.stringify(REPLIES[request.url!]!(JSON.parse(body) as Body, write)));
    })().catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const patient = { url, timeout_ms: 120_000 };
  return {
    url,
    variables: {
      SCORERS: JSON.stringify({
        triton: { kind: 'triton', ...patient },
        vllm: { kind: 'vllm', model: 'm', ...patient },
      }),
      GENERATORS: JSON.stringify({ llm: { url, model: 'm' } }),
    },
    /** Answers nothing until the function that it returns is called. */
    hold(): () => void {
      let release!: () => void;
      held = new Promise((resolve) => (release = resolve));
      return release;
    },
    async stop(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
