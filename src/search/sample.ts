import { coinTail } from '../lib/statistics';
import type { Chain, Search } from './chain';

/**
 * Up to `n` whole answers. It stops early at `minConfidence`, or where there is no confidence to
 * go by, once the vote is settled (Adaptive-Consistency, 2023).
 */
export const sample: Search = async (tools, { n, minConfidence, firstOnly }) => {
  const chains: Chain[] = [];
  let earlier: number | undefined;

  async function moreWanted(): Promise<number> {
    if (firstOnly) return tools.anyComplete(chains) ? 0 : 1;
    const confidence = minConfidence === undefined ? null : await tools.confidence(chains);
    if (confidence !== null) {
      // Copies of a long text add no confidence, however many are paid for.
      const isStuck = confidence === earlier && tools.areAlike(chains);
      earlier = confidence;
      if (confidence >= minConfidence! || (isStuck && votesToSettle(chains.length, 0) === 0))
        return 0;
      return nextPoolSize(chains.length) - chains.length;
    }
    if (tools.areAlike(chains)) return votesToSettle(chains.length, 0);
    const [leader, runnerUp = 0] = tools.count(chains);
    // An open-ended pool has no vote to settle.
    return leader === undefined ? n : votesToSettle(leader, runnerUp);
  }

  let wanted = minConfidence === undefined && !firstOnly ? votesToSettle(0, 0) : 1;
  while (wanted > 0) {
    chains.push(...(await tools.sample(Math.min(wanted, n - chains.length))));
    wanted = chains.length < n ? await moreWanted() : 0;
  }
  return chains;
};

/** 1, 2, 3, 5, 8, 12 …: hardly more samples than one at a time would take, in far fewer rounds. */
export function nextPoolSize(size: number): number {
  return Math.max(1, Math.ceil(size * 1.5));
}

/** The fewest more votes after which P(Beta(leader + 1, runnerUp + 1) > 0.5) could reach 0.95. */
export function votesToSettle(leader: number, runnerUp: number): number {
  let more = 0;
  while (coinTail(runnerUp, leader + more + runnerUp + 1) > 0.05) more++;
  return more;
}
