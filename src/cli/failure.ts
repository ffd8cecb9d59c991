import { ApiError } from '../client';
import { StepvoteError } from '../lib/errors';
import { printable } from './terminal';

/** A failure that the user can mend. It is shown as its message, with no stack. */
export class Failure extends Error {
  override readonly name = 'Failure';
}

/** Progress goes to stderr, which leaves stdout to results. */
export function say(message: string): void {
  console.error(message);
}

/** Runs a command line. Only a fault of our own gets a stack. */
export async function runCommand(command: { parseAsync(): Promise<unknown> }): Promise<void> {
  try {
    await command.parseAsync();
  } catch (error) {
    const ours = [Failure, StepvoteError, ApiError].some((kind) => error instanceof kind);
    if (!(error instanceof Error && (ours || 'syscall' in error))) throw error;
    // It may quote a file or a server.
    say(`stepvote: ${printable(error.message)}`);
    process.exit(1);
  }
}
