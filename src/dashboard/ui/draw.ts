import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import { count } from '../format';

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Legend, Tooltip);

/** Lines differ by their points as well as by colour. */
const MARKS = [
  { colour: '--accent', pointStyle: 'circle' },
  { colour: '--warn', pointStyle: 'triangle' },
  { colour: '--bad', pointStyle: 'rect' },
] as const;

export interface Plot {
  type: 'bar' | 'line';
  labels: string[];
  series: Record<string, (number | null)[]>;
  format: (value: number | null) => string;
  /** Lets the scale start above zero, where small differences are the point. */
  zoomed?: boolean;
  /** How many cases each point rests on, drawn as faint bars on a scale of their own. */
  counts?: { label: string; data: (number | null)[] };
}

/** Returns a function that removes the chart. */
export function draw(
  canvas: HTMLCanvasElement,
  { type, labels, series, format, counts, zoomed }: Plot,
): () => void {
  const style = getComputedStyle(canvas);
  const theme = (name: string) => style.getPropertyValue(name);
  Chart.defaults.color = theme('--muted');
  Chart.defaults.font.family = style.fontFamily;

  const datasets = Object.entries(series).map(([label, data], index) => {
    const { colour, pointStyle } = MARKS[index]!;
    const color = theme(colour);
    return { label, data, yAxisID: 'y', pointStyle, borderColor: color, backgroundColor: color };
  });
  const bars = counts
    ? [
        {
          ...counts,
          type: 'bar' as const,
          yAxisID: 'counts',
          pointStyle: 'rect' as const,
          backgroundColor: theme('--line'),
        },
      ]
    : [];
  const chart = new Chart(canvas, {
    type,
    data: { labels, datasets: [...datasets, ...bars] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      elements: { line: { borderWidth: 1.5 }, point: { radius: 2.5 }, bar: { borderRadius: 2 } },
      scales: {
        x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
        counts: {
          display: 'auto',
          position: 'right',
          grid: { display: false },
          border: { display: false },
          ticks: { maxTicksLimit: 5, precision: 0 },
        },
        y: {
          beginAtZero: !zoomed,
          border: { display: false },
          grid: { color: theme('--line') },
          ticks: {
            maxTicksLimit: 5,
            precision: type === 'bar' ? 0 : undefined,
            callback: (value) => format(Number(value)),
          },
        },
      },
      plugins: {
        legend: {
          display: datasets.length + bars.length > 1,
          align: 'end',
          labels: { usePointStyle: true, boxHeight: 6 },
        },
        tooltip: {
          callbacks: {
            label: ({ dataset, parsed }) =>
              `${dataset.label!}: ${(dataset.yAxisID === 'counts' ? count : format)(parsed.y)}`,
          },
        },
      },
    },
  });
  return () => {
    chart.destroy();
  };
}
