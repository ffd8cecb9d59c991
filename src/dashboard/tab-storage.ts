/** What lasts as long as the tab: the key, drafts and filters. Signing out forgets it all. */

/** A Worker that mounts the app may keep items of its own beside these. */
const PREFIX = 'stepvote-';

export function readItem(name: string): string | null {
  return sessionStorage.getItem(PREFIX + name);
}

/** Null removes the item. */
export function writeItem(name: string, value: string | null): void {
  sessionStorage.removeItem(PREFIX + name);
  try {
    if (value !== null) sessionStorage.setItem(PREFIX + name, value);
  } catch {
    // A draft too large for the browser's quota still works until the page is reloaded.
  }
}

export function forgetItems(): void {
  for (const item of Object.keys(sessionStorage)) {
    if (item.startsWith(PREFIX)) sessionStorage.removeItem(item);
  }
}
