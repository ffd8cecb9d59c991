import { useState } from 'preact/hooks';
import { Bar } from './bar';
import { useWatched } from './events';
import { useKey } from './key';
import { Session } from './session';
import { SignIn } from './sign-in';
import { forgetItems } from './tab-storage';

/** A header can hold nothing else, and `fetch` would report the rest as a network fault. */
const SENDABLE = /^[!-~]+$/;

export function App() {
  const [key, setKey] = useKey();
  const [refused, setRefused] = useState(false);
  const [path] = useWatched(window, 'hashchange', () => /^#(\/.*)/.exec(location.hash)?.[1] ?? '/');
  const usable = key !== null && SENDABLE.test(key);
  // Drafts outlast a change of key, but not signing out.
  const dropKey = (wasRefused: boolean) => () => {
    setRefused(wasRefused);
    setKey(null);
  };
  const signOut = () => {
    forgetItems();
    dropKey(false)();
  };

  return (
    <>
      <Bar path={path} onSignOut={usable ? signOut : undefined} />
      <main>
        {usable ? (
          <Session
            key={key}
            apiKey={key}
            path={path}
            onRefused={dropKey(true)}
            onChangeKey={dropKey(false)}
          />
        ) : (
          <SignIn refused={refused || key !== null} onKey={setKey} />
        )}
      </main>
    </>
  );
}
