/** Spreads one scorer's work over several servers that run the same model. */
import { sha256 } from '../lib/digest';
import type { Calls } from '../upstream/calls';
import { isFault, UpstreamError } from '../upstream/error';
import type { Job, PreparedJob, ScoredJob, ScorerKind } from './scorer';

export interface Replica {
  url: string;
  /** With a breaker of its own. */
  kind: ScorerKind;
}

export function replicated(replicas: readonly Replica[]): ScorerKind {
  const first = replicas[0]!.kind;
  if (replicas.length === 1) return first;

  /** Tries each replica once. Those that were only busy, or dropped the call, then get the usual retries. */
  async function run(job: Job, prepared: PreparedJob, calls: Calls): Promise<ScoredJob> {
    const order = await inOrderFor(job.question, replicas);
    const attempts = order.map(({ kind }) => ({ kind, hasAlternative: true }));
    let failure: unknown;
    for (const { kind, hasAlternative } of attempts) {
      try {
        const own = kind === first ? prepared : kind.prepare(job);
        return await calls.branch({ hasAlternative }, (branch) => own.run(branch));
      } catch (error) {
        if (!isFault(error) || calls.hasEnded) throw error;
        if (hasAlternative && error.retryAfterMs === 0)
          attempts.push({ kind, hasAlternative: false });
        failure = error;
      }
    }
    throw failure;
  }

  return {
    judges: () =>
      replicas.some(({ kind }) => kind.judges?.() === 'answers') ? 'answers' : 'steps',
    prepare(job) {
      const prepared = first.prepare(job);
      return { calls: prepared.calls, run: (calls) => run(job, prepared, calls) };
    },
    replicas: replicas.map(({ kind }) => kind),
    ready: (calls) =>
      Promise.any(replicas.map(({ kind }) => kind.ready(calls))).catch((all: unknown) => {
        throw (all as AggregateError).errors[0];
      }),
  };
}

/**
 * Rendezvous hashing. Every isolate sends a question to the same replica, which has its prefix
 * cached, and adding or removing a replica moves only that replica's questions.
 */
async function inOrderFor(question: string, replicas: readonly Replica[]): Promise<Replica[]> {
  const key = await sha256(question);
  const drawn = await Promise.all(
    replicas.map(async (replica) => ({ replica, lot: await sha256(replica.url + key) })),
  );
  return drawn.sort((a, b) => (a.lot < b.lot ? -1 : 1)).map(({ replica }) => replica);
}

/** How long a replica may be silent before it is asked whether it is alive, and then has to answer. */
const SILENCE_MS = 2_000;

/**
 * A host that has lost power refuses no connection, and looks like one with a long job. So while
 * another replica could take over, a silent one has to pass its readiness check now and then.
 */
export function watched(kind: ScorerKind): ScorerKind {
  async function watch(calls: Calls, isDone: () => boolean): Promise<void> {
    for (let pauseMs = SILENCE_MS; ; pauseMs *= 2) {
      await calls.wait(pauseMs);
      if (isDone()) return;
      await calls
        .aside({ timeoutMs: SILENCE_MS, maxCalls: 3 }, (own) => kind.ready(own))
        .catch((error: unknown) => {
          throw isFault(error) ? new UpstreamError('unreachable', 0) : error;
        });
    }
  }

  return {
    ...kind,
    prepare(job) {
      const prepared = kind.prepare(job);
      return {
        calls: prepared.calls,
        run(calls) {
          const running = prepared.run(calls);
          if (!calls.limits.hasAlternative) return running;
          let done = false;
          const watching = watch(calls, () => done).then(() => running);
          return Promise.race([running.finally(() => (done = true)), watching]);
        },
      };
    },
  };
}
