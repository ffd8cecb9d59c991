/** Makes incomplete the candidates that the caller could not use, or that may have ended early. */
import { flawIn, type Demands } from '../conversations/demands';
import type { Candidate } from './candidate';

export const withFlaw = (candidate: Candidate, flaw: string): Candidate => ({
  ...candidate,
  complete: false,
  flaw,
});

export function checkAgainst(demands: Demands, given: readonly Candidate[]): Candidate[] {
  const candidates = given.map((read) => {
    const candidate = isOnlyText(read, demands)
      ? { ...read, calls: [], writtenCalls: undefined }
      : read;
    const flaw = candidate.complete && flawIn(candidate, demands);
    return flaw ? withFlaw(candidate, flaw) : candidate;
  });
  // A reason that every reply gives is that server's word for a normal end.
  const anyEndedNormally = candidates.some(
    ({ complete, unknownReason }) => complete && !unknownReason,
  );
  return candidates.map((candidate) =>
    anyEndedNormally && candidate.complete && candidate.unknownReason
      ? { ...candidate, complete: false }
      : candidate,
  );
}

/** A line of Python, or JSON that was asked for, is a call only if it can be one of the caller's tools. */
function isOnlyText(
  { writtenCalls, mayBeCode, calls }: Candidate,
  { tools, json }: Demands,
): boolean {
  if (writtenCalls === undefined || calls.some(({ name }) => tools?.has(name))) return false;
  return json !== undefined || (mayBeCode === true && tools !== undefined);
}

/**
 * Whether the caller runs only calls that its provider parsed. It then cannot be served one that
 * was written as text, so long as there is anything else to serve.
 */
export function takesOnlyParsedCalls(candidates: readonly Candidate[], demands: Demands): boolean {
  return candidates.some(
    ({ complete, calls, writtenCalls }) =>
      complete && writtenCalls === undefined && (calls.length > 0 || demands.parsedCallsOnly),
  );
}
