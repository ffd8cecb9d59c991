import type { ComponentChildren } from 'preact';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

interface Props {
  tone?: Tone;
  children: ComponentChildren;
}

export function Note({ tone = 'plain', title, children }: Props & { title?: string }) {
  return (
    <div class={`note ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {title && <strong>{title}</strong>}
      <div>{children}</div>
    </div>
  );
}

export function Tag({ tone = 'plain', children }: Props) {
  return <span class={`tag ${tone}`}>{children}</span>;
}
