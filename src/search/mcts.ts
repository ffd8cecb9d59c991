import { ranked, START, valueOf, type Chain, type Search } from './chain';

interface Node {
  chain: Chain;
  children: Node[];
  visits: number;
  value: number;
}

/** VersaPRM's tree search: descend by UCB, follow the best steps to an end, back up the maximum. */
export const mcts: Search = async (tools, { width, iterations, reducer }) => {
  const nodeOf = (chain: Chain): Node => ({
    chain,
    children: [],
    visits: 1,
    value: valueOf(chain, reducer),
  });
  const root = nodeOf(START);
  const ended: Chain[] = [];

  for (let iteration = 0; iteration < iterations && isOpen(root); iteration++) {
    const path = [root];
    let node = root;
    while (node.children.length > 0) path.push((node = mostPromising(node)));
    while (node.chain.state === 'open') {
      const chains = ranked(await tools.extend([node.chain], width), reducer);
      ended.push(...chains.filter(({ state }) => state !== 'open'));
      node.children = chains.map(nodeOf);
      path.push((node = node.children[0]!));
    }
    for (const ancestor of path.slice(0, -1).reverse()) {
      ancestor.visits += width;
      ancestor.value = Math.max(...ancestor.children.map(({ value }) => value));
    }
  }
  return ended;
};

/** Whether anything at or below it is left to extend. */
function isOpen({ chain, children }: Node): boolean {
  return children.length > 0 ? children.some(isOpen) : chain.state === 'open';
}

function mostPromising(parent: Node): Node {
  const bound = ({ value, visits }: Node) =>
    value + Math.SQRT2 * Math.sqrt(Math.log(parent.visits) / visits);
  return parent.children
    .filter(isOpen)
    .reduce((best, child) => (bound(child) > bound(best) ? child : best));
}
