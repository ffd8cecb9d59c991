/**
 * Writes a fault to the Worker's console: its type and where it was thrown. Messages stay out,
 * because they can quote users' text or a secret, as Drizzle's do with every bound value.
 */
export function reportFault(event: string, request_id: string | undefined, error: unknown): void {
  const { name, message, stack = '' } = error instanceof Error ? error : new Error();
  const frames = stack
    .slice(stack.indexOf(message) + message.length)
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  const root =
    error instanceof Error && error.cause instanceof Error ? error.cause.message : message;
  const d1 = /^D1_\w+|SQLITE_\w+|no such (?:table|column)|overloaded/g;
  console.error(
    JSON.stringify({
      event,
      request_id,
      error: name,
      d1: root.match(d1)?.join(' '),
      at: frames.slice(0, 5).map((line) => line.trim()),
    }),
  );
}
