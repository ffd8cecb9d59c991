/** Accuracy against N, as an SVG file that needs nothing else to be viewed. */
import { range } from '../lib/numbers';
import type { PoolReport } from './pools';

const [WIDTH, HEIGHT] = [640, 400];
const PLOT = { left: 60, right: 500, top: 20, bottom: 345 };

/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#000000', '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#999999'];

/** `names` are our own names for strategies, so they need no escaping. */
export function chartOf(points: PoolReport['by_n'], names: string[]): string {
  const percents = points.flatMap(({ accuracy }) => names.map((name) => accuracy[name]! * 100));
  const [least, most] = [Math.min(...percents), Math.max(...percents)];
  const tick = [1, 2, 5, 10].find((step) => most - least <= step * 8) ?? 20;
  const low = Math.min(Math.floor(least / tick) * tick, 100 - tick);
  const ticks = range(Math.max(1, Math.ceil((most - low) / tick)) + 1).map(
    (step) => low + step * tick,
  );

  const x = (n: number) =>
    PLOT.left + (Math.log2(n) / (Math.log2(points.at(-1)!.n) || 1)) * (PLOT.right - PLOT.left);
  const y = (percent: number) =>
    PLOT.bottom - ((percent - low) / (ticks.at(-1)! - low)) * (PLOT.bottom - PLOT.top);
  const label = (atX: number, atY: number, anchor: string, text: string | number, more = '') =>
    `<text x="${atX.toFixed(1)}" y="${atY.toFixed(1)}" text-anchor="${anchor}" dominant-baseline="middle"${more}>${text}</text>`;

  const series = names.flatMap((name, index) => {
    const stroke = `stroke="${COLOURS[index % COLOURS.length]!}" stroke-width="2"`;
    const dots = points.map(
      ({ n, accuracy }) => [x(n).toFixed(1), y(accuracy[name]! * 100).toFixed(1)] as const,
    );
    const legendY = PLOT.top + 10 + index * 22;
    return [
      `<polyline fill="none" ${stroke} points="${dots.join(' ')}"/>`,
      ...dots.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="2.5" fill="#fff" ${stroke}/>`),
      `<path d="M${PLOT.right + 18} ${legendY}h18" ${stroke}/>`,
      label(PLOT.right + 42, legendY, 'start', name),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" role="img">`,
    '<title>Accuracy against the number of candidates</title>',
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    ...ticks.map(
      (percent) =>
        `<path d="M${PLOT.left} ${y(percent).toFixed(1)}H${PLOT.right}" stroke="#e4e4e4"/>`,
    ),
    ...ticks.map((percent) => label(PLOT.left - 8, y(percent), 'end', percent)),
    ...points.map(({ n }) => label(x(n), PLOT.bottom + 16, 'middle', n)),
    label((PLOT.left + PLOT.right) / 2, HEIGHT - 14, 'middle', 'Candidates (N)'),
    label(-(PLOT.top + PLOT.bottom) / 2, 16, 'middle', 'Accuracy (%)', ' transform="rotate(-90)"'),
    ...series,
    '</svg>\n',
  ].join('\n');
}
