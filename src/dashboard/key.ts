/** The API key, which lasts as long as the tab. */
import { useWatched } from './events';
import { readItem, writeItem } from './tab-storage';

/** `npm start` prints a link to `/#key=…`. The key must not stay in the address. */
function currentKey(): string | null {
  if (location.hash.startsWith('#key=')) {
    const fields = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
    history.replaceState(null, '', location.pathname);
    writeItem('key', fields.get('key'));
  }
  return readItem('key');
}

export function useKey(): [string | null, (key: string | null) => void] {
  const [key, update] = useWatched(window, 'hashchange', currentKey);
  const save = (next: string | null) => {
    writeItem('key', next);
    update();
  };
  return [key, save];
}
