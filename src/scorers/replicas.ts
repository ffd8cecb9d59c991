/** Spreads one scorer's work over several servers that run the same model. */
import { openingOf } from '../conversations/question';
import { sha256 } from '../lib/digest';
import type { Calls } from '../upstream/calls';
import { isFault } from '../upstream/error';
import { guard } from './guard';
import type { Job, PreparedJob, ScoredJob, ScorerKind } from './scorer';
import { watched } from './watchdog';

interface Replica {
  url: string;
  /** With a breaker of its own. */
  kind: ScorerKind;
}

export function replicated(
  urls: readonly string[],
  create: (url: string) => ScorerKind,
): ScorerKind {
  const servers = urls.map((url) => create(url));
  const replicas = servers.map((server, index): Replica => {
    const peers = servers.filter((other) => other !== server);
    return { url: urls[index]!, kind: guard(watched(server, peers)) };
  });
  const first = replicas[0]!.kind;
  if (replicas.length === 1) return first;

  /** Tries each replica once. Those that were only busy or silent, or dropped the call, then get the usual retries. */
  async function run(job: Job, prepared: PreparedJob, calls: Calls): Promise<ScoredJob> {
    const order = await inOrderFor(job, replicas);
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
 * Rendezvous hashing. Every isolate sends a conversation to the same replica, which has its earlier
 * turns cached, and adding or removing a replica moves only that replica's conversations. The user
 * tells apart chats that open alike, as those with the same worked examples do.
 */
async function inOrderFor(job: Job, replicas: readonly Replica[]): Promise<Replica[]> {
  const key = await sha256(JSON.stringify([job.user, openingOf(job)]));
  const drawn = await Promise.all(
    replicas.map(async (replica) => ({ replica, lot: await sha256(replica.url + key) })),
  );
  return drawn.sort((a, b) => (a.lot < b.lot ? -1 : 1)).map(({ replica }) => replica);
}
