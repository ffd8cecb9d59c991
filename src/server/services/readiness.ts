import type { Services } from '.';
import { StepvoteError } from '../../lib/errors';
import type { Notice } from '../../lib/fields';
import { Calls, Usage } from '../../upstream/calls';
import { UpstreamError } from '../../upstream/error';
import { hasOtherSecret } from '../store/fingerprints';
import { readRow } from '../store/log';
import { fingerprintOf } from './hash';

const TIMEOUT_MS = 3_000;

/** The name of the default scorer. Throws when it or D1 is down. */
export async function checkReady({ db, scorers }: Services): Promise<string> {
  const scorer = scorers[0]!;
  const probe = (subject: string, check: (calls: Calls) => Promise<unknown>) =>
    Calls.within({ timeoutMs: TIMEOUT_MS, maxCalls: 3 }, new Usage(), check).then(
      () => [],
      (error: unknown) => [
        `${subject} ${error instanceof UpstreamError ? error.message : 'is down or not migrated'}.`,
      ],
    );
  const probes = [
    probe(`Scorer ${scorer.name}`, (calls) => scorer.ready(calls)),
    probe('D1', (calls) => calls.make(() => readRow(db, ''))),
  ];
  const faults = (await Promise.all(probes)).flat();
  if (faults.length > 0) throw new StepvoteError('unavailable', faults.join(' '));
  return scorer.name;
}

/** What is amiss, but does not stop requests from being answered. */
export async function standingWarnings({ db, hash }: Services): Promise<Notice[]> {
  const message =
    'The log has requests from under another LOG_SECRET. They cannot be graded, or erased by name, until it is set again.';
  const changed = await hasOtherSecret(db.$client, await fingerprintOf(hash));
  return changed ? [{ code: 'log_secret_changed', message }] : [];
}
