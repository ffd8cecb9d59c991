/** The fit that a scorer's labels would make. `POST /fits` stores it, and replay reports on it. */
import type { Draft } from '../../evaluation/held-out';
import { fairShare } from '../../fitting/fair-share';
import { foldDealer, type Observed } from '../../fitting/labels';
import { learn, MIN_LABELS, originKeyOf } from '../../fitting/learn';
import { commonest, groupBy } from '../../lib/numbers';
import { finishInTurns, mapping, pause } from '../../lib/work';
import { kindOf } from '../../ranking/features';
import { DEFAULTS, SUPPLIED } from '../../ranking/plan';
import type { Reducer } from '../../ranking/reducers';
import {
  readHeads,
  readPools,
  scanTraffic,
  type Head,
  type LabelledRow,
  type Scanned,
} from '../store/labelled';
import type { Database } from '../store/log';
import { addLeftOut, observedIn, questionIn, withVersions, type LeftOut } from './labelled';

/** Of the newest requests, how many are looked at, and how many of them are used for one origin and for all. */
const LABELS = { heads: 10_000, each: 2_000, all: 4_000 };
const TRAFFIC = { heads: 4_000, each: 1_000, all: 2_000 };

export interface LoggedDraft extends Draft {
  labels: Observed[];
  leftOut: LeftOut;
}

/** The newest of one scorer's requests that a fit could use, oldest first. */
export async function headsOfLabels(db: Database, scanned: readonly Scanned[], scorer: string) {
  const usable = scanned.filter((one) => one.scorer === scorer && one.fit === 'usable');
  const heads = withVersions(await readHeads(db, usable.slice(0, LABELS.heads)));
  return { heads, leftOut: { over_limit: usable.length - heads.length } };
}

/** The same, with feedback or without. */
export async function headsOfTraffic(
  db: Database,
  scorer: string,
  domain?: string | null,
): Promise<Head[]> {
  const scanned = await scanTraffic(db, { scorer, domain }, TRAFFIC.heads);
  const usable = scanned.filter(({ fit }) => fit === 'usable');
  return withVersions(await readHeads(db, usable.slice(0, TRAFFIC.heads)));
}

/** `labelled` and `traffic` are of one version of `scorer`. */
export async function draftFit(
  db: Database,
  scorer: string,
  labelled: readonly Head[],
  traffic: readonly Head[],
): Promise<LoggedDraft> {
  const { rows, leftOut } = await sampleOf(db, labelled, LABELS);
  const reducer = (commonest(rows.map((row) => row.reducer)) ?? DEFAULTS.reducer) as Reducer;
  const foldOf = foldDealer();
  const observe = (some: LabelledRow[]) =>
    finishInTurns(
      mapping(
        some,
        (row) => 3 * row.candidates,
        (row) => observedIn(row, reducer, foldOf),
      ),
    );

  const labels = await observe(rows);
  const others = labels.length < MIN_LABELS ? [] : (await sampleOf(db, traffic, TRAFFIC)).rows;
  const learnt = await finishInTurns(learn(labels, await observe(others), scorer !== SUPPLIED));
  return { ...learnt, reducer, labels, leftOut };
}

/** Origins take turns, so that a busy one cannot crowd out the rest. */
async function sampleOf(db: Database, heads: readonly Head[], most: typeof LABELS) {
  const shares = [];
  for (const own of groupBy(heads, (head) => originKeyOf({ origin: head })).values()) {
    await pause();
    // A question counts once for each predictor.
    const asked = own.map((head) => ({
      head,
      user: head.user,
      question: `${questionIn(head)} ${kindOf(head.answer_format)} ${head.scoring}`,
    }));
    shares.push(fairShare(asked));
  }
  const fair = shares.flatMap(({ kept }) =>
    kept.toReversed().map(({ head }, turn) => ({ head, turn })),
  );
  const chosen = fair
    .filter(({ turn }) => turn < most.each)
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most.all)
    .map(({ head }) => head);
  const { rows, leftOut } = await readPools(db, chosen);
  const unchosen = { over_limit: fair.length - chosen.length };
  return { rows, leftOut: addLeftOut(...shares.map((share) => share.leftOut), unchosen, leftOut) };
}
