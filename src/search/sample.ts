import { coinTail } from '../lib/statistics';
import type { Chain, Search } from './chain';

/** Up to `n` whole answers. It stops early once the vote is settled (Adaptive-Consistency, 2023). */
export const sample: Search = async (tools, { n }) => {
  const chains: Chain[] = [];
  for (let wanted = votesToSettle(0, 0); wanted > 0 && chains.length < n;) {
    chains.push(...(await tools.sample(Math.min(wanted, n - chains.length))));
    const [leader, runnerUp = 0] = tools.count(chains);
    // An open-ended pool has no vote to settle.
    wanted = leader === undefined ? n : votesToSettle(leader, runnerUp);
  }
  return chains;
};

/** The fewest more votes after which P(Beta(leader + 1, runnerUp + 1) > 0.5) could reach 0.95. */
export function votesToSettle(leader: number, runnerUp: number): number {
  let more = 0;
  while (coinTail(runnerUp, leader + more + runnerUp + 1) > 0.05) more++;
  return more;
}
