/** A failure that the user can mend. It is shown as its message, with no stack. */
export class Failure extends Error {
  override readonly name = 'Failure';
}

/** Progress goes to stderr, which leaves stdout to results. */
export function say(message: string): void {
  console.error(message);
}
