import { useEffect, useRef, useState } from 'preact/hooks';
import { useWatched } from '../events';
import { Failure } from '../ui/states';
import type { Plot } from './draw';

const DARK = matchMedia('(prefers-color-scheme: dark)');

export function Chart({ title, ...plot }: Plot & { title: string }) {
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
      <h2>{title}</h2>
      <Failure error={error} />
      <div>
        <canvas
          ref={canvas}
          role="img"
          aria-label={`${title}. The breakdown by time has the figures.`}
        />
      </div>
    </div>
  );
}
