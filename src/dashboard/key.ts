/** The API key, which lasts as long as the tab. */
import { useWatched } from './events';

const ITEM = 'stepvote-key';

/** `npm start` prints a link to `/#key=…`. The key must not stay in the address. */
function currentKey(): string | null {
  if (location.hash.startsWith('#key=')) {
    const fields = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
    history.replaceState(null, '', location.pathname);
    sessionStorage.setItem(ITEM, fields.get('key')!);
  }
  return sessionStorage.getItem(ITEM);
}

export function useKey(): [string | null, (key: string | null) => void] {
  const [key, update] = useWatched(window, 'hashchange', currentKey);
  const save = (next: string | null) => {
    if (next === null) sessionStorage.removeItem(ITEM);
    else sessionStorage.setItem(ITEM, next);
    update();
  };
  return [key, save];
}
