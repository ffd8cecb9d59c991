/** Takes a job away from a replica that has stopped scoring, while another one still scores. */
import { PROBE_CALLS } from '../upstream/breaker';
import type { Calls } from '../upstream/calls';
import { isFault, UpstreamError } from '../upstream/error';
import { PROBE } from './guard';
import type { Job, ScorerKind } from './scorer';
import { withRun } from './wrapping';

/** How long a replica may be silent before it is probed, and then has to answer. */
const SILENCE_MS = 2_000;
/** Less under a short deadline, so that two thirds of it are left for the next replica. */
const SILENCE_SHARE = 1 / 6;

/**
 * A host without power, or a server whose GPU has hung, looks like one with a long job, and the
 * second even says that it is ready. So a silent replica has to score one step now and then. It is
 * left only for a peer that can: when all are slow, moving the job would only add to their load.
 */
export function watched(kind: ScorerKind, peers: readonly ScorerKind[]): ScorerKind {
  async function watch({ judges }: Job, calls: Calls, isDone: () => boolean): Promise<void> {
    const timeoutMs = Math.min(SILENCE_MS, calls.remainingMs * SILENCE_SHARE);
    const probe = (server: ScorerKind) =>
      calls.aside({ timeoutMs, maxCalls: PROBE_CALLS }, (own) =>
        server.prepare({ ...PROBE, judges }).run(own),
      );

    for (let pauseMs = timeoutMs; ; pauseMs *= 2) {
      await calls.wait(pauseMs);
      if (isDone()) return;
      if (await anyAnswers([probe(kind)])) continue;
      if (!isDone() && (await anyAnswers(peers.map(probe)))) throw new UpstreamError('timeout', 0);
    }
  }

  return withRun(kind, (prepared, calls, job) => {
    const running = prepared.run(calls);
    if (!calls.limits.hasAlternative) return running;
    let done = false;
    const watching = watch(job, calls, () => done).then(() => running);
    return Promise.race([running.finally(() => (done = true)), watching]);
  });
}

/** A server that refuses a probe for what it holds, such as steps for an outcome model, has answered. */
function anyAnswers(probes: Promise<unknown>[]): Promise<boolean> {
  return Promise.any(probes).then(
    () => true,
    (all: unknown) => !(all as AggregateError).errors.every(isFault),
  );
}
