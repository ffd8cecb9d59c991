import { useMemo, useRef, useState } from 'preact/hooks';
import { ApiError, Stepvote } from '../client';
import { Api, type Call } from './api';
import { Playground } from './playground/page';
import { adminPageAt } from './routes';
import { Page } from './ui/page';
import { Empty } from './ui/states';

interface Props {
  apiKey: string;
  path: string;
  onRefused: () => void;
  onChangeKey: () => void;
}

/** The pages, for one key. The server's replies say what kind of key it is. */
export function Session({ apiKey, path, onRefused, onChangeKey }: Props) {
  const [forbidden, setForbidden] = useState(false);
  const call = useMemo((): Call => {
    const client = new Stepvote({ url: location.origin, key: apiKey });
    return async (...request) => {
      try {
        return await client.call(...request);
      } catch (error) {
        if (error instanceof ApiError && error.code === 'unauthorized') onRefused();
        if (error instanceof ApiError && error.code === 'forbidden') setForbidden(true);
        throw error;
      }
    };
  }, [apiKey]);

  // Once opened, the playground is only ever hidden, so that it keeps what was typed.
  const inPlayground = path === '/';
  const opened = useRef(false);
  opened.current ||= inPlayground;

  const page = adminPageAt(path);
  return (
    <Api.Provider value={call}>
      {opened.current && <Playground hidden={!inPlayground} />}
      {!inPlayground && (
        <div key={path}>
          {!page ? <NoSuchPage /> : forbidden ? <NeedsAdmin onChangeKey={onChangeKey} /> : page}
        </div>
      )}
    </Api.Provider>
  );
}

function NeedsAdmin({ onChangeKey }: Pick<Props, 'onChangeKey'>) {
  return (
    <Page title="This page needs the admin key">
      <Empty title="You signed in with a client key">
        <p>It opens the playground only.</p>
        <button onClick={onChangeKey}>Use another key</button>
      </Empty>
    </Page>
  );
}

function NoSuchPage() {
  return (
    <Page title="No such page">
      <a href="#/">Go to the playground</a>
    </Page>
  );
}
