import { streamSSE } from 'hono/streaming';
import type { Context } from '../../middleware/context';
import { errorBodyOf } from '../../middleware/errors';
import type { ChatCompletion } from './schema';

const KEEP_ALIVE_MS = 5_000;

/** Keeps the connection alive during the search, then streams the winner. */
export async function streamCompletion(
  c: Context,
  completing: Promise<ChatCompletion>,
  withUsage: boolean,
): Promise<Response> {
  // A refusal comes at once, and deserves its own status and not an event in a 200.
  await Promise.race([completing, scheduler.wait(250)]);
  return streamSSE(c, async (stream) => {
    const keepAlive = () => void stream.write(': searching\n\n');
    keepAlive();
    const timer = setInterval(keepAlive, KEEP_ALIVE_MS);
    const events = await completing.then(
      (completion) => [
        ...chunksOf(completion, withUsage).map((chunk) => JSON.stringify(chunk)),
        '[DONE]',
      ],
      (error: unknown) => [JSON.stringify(errorBodyOf(error, c).body)],
    );
    clearInterval(timer);
    for (const data of events) await stream.writeSSE({ data });
  });
}

function chunksOf(
  { choices: [choice], usage, stepvote, ...head }: ChatCompletion,
  withUsage: boolean,
): object[] {
  const chunk = (choices: object[], more?: object) => ({
    ...head,
    object: 'chat.completion.chunk',
    choices,
    ...more,
  });
  const delta = (change: object, finish_reason: string | null = null) => [
    { index: 0, delta: change, finish_reason },
  ];
  const { role, content, refusal, tool_calls = [], ...rest } = choice.message;
  const lines = content?.split(/(?<=\n)/) ?? [];
  return [
    chunk(delta({ role, content: content === null ? null : '', ...rest })),
    ...lines.map((line) => chunk(delta({ content: line }))),
    ...(refusal === null ? [] : [chunk(delta({ refusal }))]),
    ...tool_calls.map((call, index) => chunk(delta({ tool_calls: [{ index, ...call }] }))),
    chunk(delta({}, choice.finish_reason), { stepvote }),
    ...(withUsage ? [chunk([], { usage })] : []),
  ];
}
