import { useEffect, useRef, useState } from 'preact/hooks';
import { useWatched } from '../events';
import type { Plot } from './draw';
import { Failure } from './states';

const DARK = matchMedia('(prefers-color-scheme: dark)');

export function Chart({
  title,
  level: Title = 'h2',
  ...plot
}: Plot & { title: string; level?: 'h2' | 'h3' }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [dark] = useWatched(DARK, 'change', () => DARK.matches);
  const [library, setLibrary] = useState<typeof import('./draw')>();
  const [error, setError] = useState<Error>();

  // Chart.js is fetched only by the page that needs it.
  useEffect(() => {
    import('./draw').then(setLibrary, () => {
      setError(new Error('The chart could not be loaded. Reload the page.'));
    });
  }, []);
  useEffect(() => library?.draw(canvas.current!, plot), [library, dark, JSON.stringify(plot)]);

  return (
    <div class="card chart">
      <Title>{title}</Title>
      <Failure error={error} />
      <div>
        <canvas ref={canvas} role="img" aria-label={`${title}. A table below has the figures.`} />
      </div>
    </div>
  );
}
