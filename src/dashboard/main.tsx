import { render } from 'preact';
import { App } from './app';

const root = document.getElementById('app')!;
render(<App />, root);

// The back/forward cache would bring a page back, key and text included, after signing out.
addEventListener('pagehide', () => {
  render(null, root);
});
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) render(<App />, root);
});
