import type { ComponentChildren } from 'preact';

/** Named values. Those that are null or undefined are left out. */
export function Facts({ of, large }: { of: Record<string, ComponentChildren>; large?: boolean }) {
  return (
    <dl class={large ? 'card facts large' : 'card facts'}>
      {Object.entries(of).map(
        ([name, value]) =>
          value != null && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A share drawn as a bar. Its figure always stands beside it, so it is hidden from screen readers. */
export function Meter({ share }: { share: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${Math.min(share, 1) * 100}%` }} />
    </span>
  );
}
