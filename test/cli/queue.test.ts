/** The queue on disk. D1 fails for real here: a table is renamed away, and later back. */
import { readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { v7 as uuid } from 'uuid';
import { expect, onTestFinished, test } from 'vitest';
import { filesWith, workspace } from '../support/cli';
import { scored } from '../support/ranking';
import { testWorker } from '../support/worker';

const request = { question: 'Q?', candidates: [scored(1, 0.2), scored(2, 0.9)], store: true };

function state() {
  const home = workspace();
  const [waiting, dead] = ['log', 'log-dead'].map((name) =>
    join(home.cwd, 'queues', `stepvote-${name}`),
  );
  onTestFinished(() => home.remove());
  async function start() {
    const worker = await testWorker({}, { stateDir: home.cwd });
    onTestFinished(() => worker.stop());
    return worker;
  }
  return { folder: home.cwd, waiting, dead, start };
}

test('rows and feedback that D1 refused are private on disk, and arrive after a restart', async () => {
  const { waiting, start } = state();
  const first = await start();
  await first.sql('alter table requests rename to away');
  await first.sql('alter table parts rename to parts_away');
  const question = 'é😀"\n'.repeat(20_000);
  const { id } = (await first.rerank({ ...request, question })).body;
  expect((await first.send('POST', '/feedback', { id, gold: 2 })).body.status).toBe('queued');
  await first.stop();

  const names = readdirSync(waiting);
  expect(names.length).toBeGreaterThan(2);
  for (const name of ['.', ...names]) expect(statSync(join(waiting, name)).mode & 0o077).toBe(0);

  const second = await start();
  await second.sql('alter table away rename to requests');
  await second.sql('alter table parts_away rename to parts');
  await expect.poll(async () => (await second.get(`/requests/${id}`)).body.correct).toBe(true);
  expect((await second.row(id)).text.question === question).toBe(true);
  await expect.poll(() => readdirSync(waiting)).toEqual([]);
});

test('delays are kept, the last failure makes a dead letter, and one that is moved back arrives', async () => {
  const { waiting, dead, start } = state();
  const first = await start();
  const { id } = (await first.rerank(request)).body;
  await first.stop();

  const leave = (failures: number, due: number, body: string) => {
    const name = `${uuid()}.${failures}.${due}.json`;
    writeFileSync(join(waiting, name), body);
    return name;
  };
  const feedback = (id: string) =>
    JSON.stringify({ kind: 'feedback', id, reward: 1, at: Date.now() });
  const notDue = leave(1, Date.now() + 3_600_000, feedback(id));
  const [retried] = leave(99, 0, feedback(uuid())).split('.');
  leave(100, 0, feedback('later'));
  leave(100, 0, '{"damaged');

  const second = await start();
  await expect.poll(() => readdirSync(dead)).toHaveLength(2);
  expect(second.output.join()).toContain(`move the files in ${dead}`);
  const [kept, again] = readdirSync(waiting).sort();
  expect(kept).toBe(notDue);
  expect(again.split('.').slice(0, 2)).toEqual([retried, '100']);
  expect(Number(again.split('.')[2])).toBeGreaterThan(Date.now() + 600_000);
  expect((await second.row(id)).reward).toBeNull();

  await second.sql("update requests set id = 'later'");
  const [letter] = readdirSync(dead).sort();
  renameSync(join(dead, letter), join(waiting, letter));
  await expect.poll(() => second.sql('select reward from requests')).toEqual([{ reward: 1 }]);
});

test.each(['/users/erase', '/users/%65rase/?a=b'])(
  'once %s has answered, the text is in no file, and the log works on',
  async (path) => {
    const { folder, start } = state();
    const ask = (worker, user: string, repeats: number) =>
      worker.rerank({ ...request, user, question: `secret-of-${user} `.repeat(repeats) });
    // Enough to overflow the write-ahead file into the main one.
    const worker = await start();
    for (const repeats of [50_000, 50_000, 50_000, 50_000, 50_000, 50_000, 50_000, 1]) {
      await worker.row((await ask(worker, 'gone', repeats)).body.id);
    }
    const kept = (await ask(worker, 'kept', 1)).body.id;
    expect(filesWith('secret-of-gone', folder)).toHaveLength(2);

    const [erasure, ...others] = await Promise.all([
      worker.send('POST', path, { user: 'gone' }),
      ...[1, 2, 3, 4].map(() => ask(worker, 'other', 1)),
    ]);
    expect(erasure.body).toEqual({ deleted: 8, done: true });
    expect(filesWith('secret-of-gone', folder)).toEqual([]);

    const after = await ask(worker, 'other', 1);
    for (const { body } of [...others, after]) await worker.row(body.id);
    expect((await worker.row(kept)).text.question).toContain('secret-of-kept');
    expect(worker.output.join()).not.toContain('failed');
  },
);

test('an erasure first delivers what is waiting, whatever its delay, and dead letters too', async () => {
  const { waiting, dead, start } = state();
  const worker = await start();
  const { id } = (await worker.rerank(request)).body;
  await worker.row(id);
  const due = Date.now() + 3_600_000;
  const leave = (folder: string, fields: object) =>
    writeFileSync(
      join(folder, `${uuid()}.1.${due}.json`),
      JSON.stringify({ kind: 'feedback', id, gold: null, at: Date.now(), ...fields }),
    );
  leave(waiting, { gold: '2' });
  leave(dead, { reward: 1 });

  await worker.send('POST', '/users/erase', { user: 'someone' });
  expect([...readdirSync(waiting), ...readdirSync(dead)]).toEqual([]);
  expect(await worker.row(id)).toMatchObject({ correct: true, reward: 1 });
});
