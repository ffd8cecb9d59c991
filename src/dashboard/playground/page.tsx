import { useEffect, useRef, useState } from 'preact/hooks';
import type { RerankReply } from '../../client';
import { useAction } from '../api';
import { Form } from '../ui/fields';
import { Page } from '../ui/page';
import { Failure, Loading } from '../ui/states';
import { EXAMPLE, requestFrom } from './draft';
import { Editor } from './editor';
import { Result } from './result';

export function Playground({ hidden }: { hidden: boolean }) {
  const [draft, setDraft] = useState(EXAMPLE);
  const [shown, setShown] = useState<{ reply: RerankReply; of: typeof draft }>();
  const { busy, error, run } = useAction();
  const output = useRef<HTMLElement>(null);

  const rerank = () => {
    run(async (call) => {
      setShown({ reply: await call('POST', '/rerank', requestFrom(draft)), of: draft });
    });
  };
  useEffect(rerank, []);
  const submit = () => {
    rerank();
    output.current!.scrollIntoView();
  };

  return (
    <Page
      title="Playground"
      lead="Each step is scored, equal answers are grouped, and the groups vote."
      hidden={hidden}
    >
      <div class="playground">
        <Form class="card stack editor" onSubmit={submit}>
          <Editor draft={draft} onChange={setDraft} />
          <div class="row spread submit">
            <button class="primary" aria-disabled={busy}>
              Rerank
            </button>
            <small role="status">
              {shown && !busy && shown.of !== draft ? 'Edited since the last result' : 'Ctrl+Enter'}
            </small>
          </div>
        </Form>
        <section class="stack output" aria-label="Result" ref={output}>
          {busy && <Loading>Scoring the steps…</Loading>}
          <Failure error={error} />
          {shown && !busy && !error && <Result question={shown.of.question} reply={shown.reply} />}
        </section>
      </div>
    </Page>
  );
}
