import { ranked, START, type Chain, type Search } from './chain';

/** VersaPRM's beam search: of `n` chains keep the best `n / width`, and extend each `width` ways. */
export const beam: Search = async (tools, { n, width, reducer }) => {
  const ended: Chain[] = [];
  for (let chains = await tools.extend([START], n); ;) {
    ended.push(...chains.filter(({ state }) => state !== 'open'));
    const open = ranked(
      chains.filter(({ state }) => state === 'open'),
      reducer,
    );
    // A chain that has ended keeps its place, so the beam narrows until there are `n` answers.
    const kept = open.slice(0, Math.max(0, Math.ceil((n - ended.length) / width)));
    if (kept.length === 0) return ended;
    chains = await tools.extend(kept, width);
  }
};
