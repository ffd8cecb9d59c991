import type { ComponentChildren } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { ApiError, Stepvote } from '../client';
import { Api, Reloads, type Call } from './api';
import { LogStatus } from './log-status';
import { Playground } from './playground/page';
import { API_ROOT } from './root';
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
    const client = new Stepvote({ url: API_ROOT, key: apiKey });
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

  // Once opened, the playground is only ever hidden, so that it keeps its result.
  const inPlayground = path === '/';
  const opened = useRef(false);
  opened.current ||= inPlayground;

  const page = adminPageAt(path);
  return (
    <Api.Provider value={call}>
      {opened.current && <Playground hidden={!inPlayground} />}
      {!inPlayground && (
        <div key={path}>
          {!page ? (
            <NoSuchPage />
          ) : forbidden ? (
            <NeedsAdmin onChangeKey={onChangeKey} />
          ) : (
            <AdminPage>{page}</AdminPage>
          )}
        </div>
      )}
    </Api.Provider>
  );
}

function AdminPage({ children }: { children: ComponentChildren }) {
  const [count, setCount] = useState(0);
  const reload = () => {
    setCount((before) => before + 1);
  };
  return (
    <Reloads.Provider value={[count, reload]}>
      <LogStatus />
      {children}
    </Reloads.Provider>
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
