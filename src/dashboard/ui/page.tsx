import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';

interface Props {
  title: string;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ hidden, children, ...heading }: Props & { hidden?: boolean }) {
  const top = useRef<HTMLHeadingElement>(null);
  // What a real page load does: name the tab, and start the keyboard and screen readers at the top.
  useEffect(() => {
    if (hidden) return;
    document.title = `${heading.title} · stepvote`;
    top.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [heading.title, hidden]);

  return (
    <div class="page" hidden={hidden}>
      <Heading {...heading}>
        <h1 ref={top} tabIndex={-1}>
          {heading.title}
        </h1>
      </Heading>
      {children}
    </div>
  );
}

export function Section({ children, ...heading }: Props) {
  const id = useId();
  return (
    <section class="stack" aria-labelledby={id}>
      <Heading {...heading}>
        <h2 id={id}>{heading.title}</h2>
      </Heading>
      {children}
    </section>
  );
}

function Heading({ lead, actions, children }: Props) {
  return (
    <div class="heading">
      <div>
        {children}
        {lead && <p class="muted">{lead}</p>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}
