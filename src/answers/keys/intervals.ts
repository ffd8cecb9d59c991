import { setKey } from './shapes';

export const REAL_LINE = '(-∞,∞)';

/** Where a key lies on the number line. NaN unless it is a rational number or infinite. */
function position(key: string): number {
  const [top, bottom = 1] = key.replace('∞', 'Infinity').split('/').map(Number);
  return top! / bottom;
}

/** The union that is left of an interval once points inside it are taken out, if they can be placed. */
export function withoutPoints(interval: string, points: readonly string[]): string | null {
  const match = /^([([])([^,]+),([^,]+)([)\]])$/.exec(interval);
  if (!match) return null;
  const [, open = '', low = '', high = '', close = ''] = match;
  const cuts = [low, ...points.toSorted((a, b) => position(a) - position(b)), high];
  const rises = cuts.slice(1).every((cut, index) => position(cuts[index]!) < position(cut));
  if (!rises) return null;
  return setKey(
    cuts.slice(1).map((cut, index) => {
      const [left, right] = [index === 0 ? open : '(', index === points.length ? close : ')'];
      return `${left}${cuts[index]!},${cut}${right}`;
    }),
  );
}
