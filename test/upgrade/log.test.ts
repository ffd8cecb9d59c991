/** Logs that releases wrote (see scripts/record-log.ts), opened by today's Worker. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { workspace } from '../support/cli';
import { scored } from '../support/ranking';
import { testWorker } from '../support/worker';

const LOGS = join(import.meta.dirname, 'logs');

describe.each(readdirSync(LOGS))('the log of release %s', async (release) => {
  const { variables, users, ungraded, tables, replies } = JSON.parse(
    readFileSync(join(LOGS, release, 'recorded.json'), 'utf8'),
  );
  const home = workspace();
  execFileSync('tar', ['-xzf', join(LOGS, release, 'state.tgz'), '-C', home.cwd]);
  const worker = await testWorker({ LOG_SECRET: variables.LOG_SECRET }, { stateDir: home.cwd });
  afterAll(async () => {
    await worker.stop();
    await home.remove();
  });

  const pool = { question: 'Q?', candidates: [scored(1, 0.9), scored(2, 0.7), scored(2, 0.5)] };

  test('every migration has run, and every table and view has all that it had', async () => {
    expect((await worker.sql('select name from d1_migrations')).map(({ name }) => name)).toEqual(
      readdirSync('migrations').filter((file) => file.endsWith('.sql')),
    );
    expect(tables.requests).toHaveLength(39);
    for (const [name, rows] of Object.entries(tables)) {
      expect(await worker.sql(`select * from ${name}`), name).toMatchObject(rows);
    }
  });

  test('requests, experiments and analytics read as they did', async () => {
    const { '/analytics/replay': replayed, ...others } = replies;
    // A summary's wording may change, while its figures may not.
    for (const [path, { summary, ...reply }] of Object.entries<any>(others)) {
      expect((await worker.get(path)).body, path).toMatchObject(reply);
    }
    // Replay now leaves out open-ended requests, which the release counted as wrong for every strategy.
    const { requests, left_out, scorers } = (await worker.get('/analytics/replay')).body;
    expect(requests + left_out.open_ended).toBe(replayed.requests);
    const rightIn = ([{ requests, strategies }]) =>
      strategies
        .map((one) => `${one.aggregator} ${one.reducer} ${Math.round(one.accuracy * requests)}`)
        .sort();
    expect(rightIn(scorers)).toEqual(rightIn(replayed.scorers));
  });

  test('users stay in their arms', async () => {
    const enrolled = users.filter(({ domain }) => domain === 'running');
    expect(new Set(enrolled.map(({ arm }) => arm)).size).toBe(2);
    for (const { user, domain, arm } of enrolled) {
      const { body } = await worker.rerank({ ...pool, user, domain });
      expect(body.experiment, user).toEqual({ name: 'running', arm });
      await worker.row(body.id);
    }
    const { arms } = (await worker.get('/experiments/running/results')).body;
    expect(arms[0].units + arms[1].units).toBe(enrolled.length);
  });

  test("an ended experiment's winner is still the default of its domain", async () => {
    expect((await worker.rerank({ ...pool, domain: 'ended' })).body).toMatchObject({
      answer: '1',
      strategy: { aggregator: 'bon' },
    });
  });

  test('a gold answer for an older row is graded rightly, or left ungraded with a reason', async () => {
    const grade = async (id, gold) =>
      (await worker.send('POST', '/feedback', { id, gold, reward: 1 })).body;
    for (const { id, answer } of ungraded.filter(({ answer }) => answer !== 'B')) {
      expect(await grade(id, answer), answer).toMatchObject({
        status: 'recorded',
        correct: null,
        reason: expect.stringContaining('earlier version'),
      });
      expect(await worker.row(id)).toMatchObject({ correct: null, gold_at: null, reward: 1 });
    }
    const { id } = ungraded.find(({ answer }) => answer === 'B');
    const verdicts = [];
    for (const gold of ['B', 'a', 'blue', 'Red', 'Green'])
      verdicts.push((await grade(id, gold)).correct);
    expect(verdicts).toEqual([true, false, true, false, null]);
    expect((await worker.get('/analytics/replay')).status).toBe(200);
  });

  test('under another LOG_SECRET, an older row is left ungraded and not marked wrong', async () => {
    const copy = workspace();
    execFileSync('tar', ['-xzf', join(LOGS, release, 'state.tgz'), '-C', copy.cwd]);
    const changed = await testWorker({}, { stateDir: copy.cwd });
    const { id } = ungraded.find(({ answer }) => answer === 'B');
    const { body } = await changed.send('POST', '/feedback', { id, gold: 'B' });
    await changed.stop();
    await copy.remove();
    expect(body).toMatchObject({ correct: null, reason: expect.stringContaining('LOG_SECRET') });
  });

  test('a row that the release left in the queue is written', async () => {
    const [row] = tables.requests;
    const lists = ['candidate_groups', 'candidate_scores', 'answers'].map((column) => [
      column,
      JSON.parse(row[column]),
    ]);
    const entries = [{ row: { ...row, ...Object.fromEntries(lists), id: 'queued' } }];
    const queue = (await worker.miniflare.getQueueProducer('LOG_QUEUE')) as any;
    await queue.send({ kind: 'entries', id: 'a', part: 0, of: 1, text: JSON.stringify(entries) });
    expect((await worker.row('queued')).candidates).toMatchObject(
      replies[`/requests/${row.id}`].candidates.map(({ group, score }) => ({ group, score })),
    );
  });

  test('a user can still be erased by name', async () => {
    const { body } = await worker.send('POST', '/users/erase', { user: 'user-0' });
    // One request in each experiment, and the one that the test of arms made.
    expect(body).toEqual({ deleted: 3, done: true });
  });
});
