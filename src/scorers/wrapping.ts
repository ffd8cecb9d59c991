import type { Calls } from '../upstream/calls';
import type { Job, PreparedJob, ScoredJob, ScorerKind } from './scorer';

/** The same scorer with the same planned calls, but each job that it prepares is run by `run`. */
export function withRun<Kind extends ScorerKind>(
  kind: Kind,
  run: (prepared: PreparedJob, calls: Calls, job: Job) => Promise<ScoredJob>,
): Kind {
  return {
    ...kind,
    prepare(job: Job): PreparedJob {
      const prepared = kind.prepare(job);
      return { calls: prepared.calls, run: (calls) => run(prepared, calls, job) };
    },
  };
}
