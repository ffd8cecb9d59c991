/** The rows of an evaluation file, checked, filtered and ready to use. */
import { stat } from 'node:fs/promises';
import { gradeByGold, isCloseVote } from '../../evaluation/grading';
import { readRecord, requestOf, type PoolRecord, type StepRecord } from '../../evaluation/records';
import { StepvoteError } from '../../lib/errors';
import { readPool, type Pool } from '../../ranking/pool';

import { say } from '../failure';
import { countRows, firstRows, readRows } from '../rows';

export interface Selection {
  only?: string;
  close?: boolean;
  limit?: number;
  gradeBy: 'gold' | 'correct';
}

export interface PoolRow {
  kind: 'pool';
  name: string;
  record: PoolRecord;
  pool: Pool;
  right: boolean[];
  /** Scores that came with the file. */
  recorded: number[][] | null;
}

export interface StepRow {
  kind: 'steps';
  name: string;
  record: StepRecord;
  recorded: number[] | null;
}

export type Row = PoolRow | StepRow;

export interface Source {
  kind: Row['kind'];
  count: number;
  /** How many rows came with scores. */
  scored: number;
  /** How many were left out because their gold is null. */
  ungraded: number;
  rows(): AsyncGenerator<Row>;
}

/** The rows of a file up to this size stay in memory. A larger one is read again for each pass. */
const KEPT_BYTES = 64_000_000;

/** Reads the file through once, so that a bad row is found before anything is scored. */
export async function openSource(file: string, selection: Selection): Promise<Source> {
  const { only, close, limit } = selection;
  let kind: Row['kind'] | undefined;

  // "Law" and "law" are one domain.
  const spellings = new Map(only ? [[only.toLowerCase(), only]] : []);
  function asFirstSpelt(name: string): string {
    if (!spellings.has(name.toLowerCase())) spellings.set(name.toLowerCase(), name);
    return spellings.get(name.toLowerCase())!;
  }

  function read(json: unknown, index: number): Row {
    const record = readRecord(json);
    kind ??= record.kind;
    if (record.kind !== kind)
      throw new StepvoteError(
        'invalid_request',
        'pools and step-labelled solutions cannot share a file',
      );
    if (record.kind === 'pool') record.domain &&= asFirstSpelt(record.domain);
    else record.category &&= asFirstSpelt(record.category);
    const name = record.id ?? `row ${index + 1}`;
    if (record.kind === 'steps')
      return { kind: 'steps', name, record, recorded: record.step_scores ?? null };
    const pool = readPool(requestOf(record));
    const own = pool.candidates.map(
      ({ ownScore, ownStepScores }) => ownStepScores ?? (ownScore === null ? [] : [ownScore]),
    );
    const recorded = record.recorded ?? (pool.supplied ? own : null);
    return {
      kind: 'pool',
      name,
      record,
      pool,
      right: isUngraded(record) ? [] : grade(record, pool, selection),
      recorded,
    };
  }

  let ungraded = 0;
  function wanted(row: Row): boolean {
    if (row.kind === 'pool' && isUngraded(row.record)) {
      ungraded++;
      return false;
    }
    const group = row.kind === 'pool' ? row.record.domain : row.record.category;
    return (!only || group === only) && (!close || (row.kind === 'pool' && isCloseVote(row.pool)));
  }

  const fromFile = () => firstRows(readRows(file, read), limit, wanted);
  const kept: Row[] | undefined = (await stat(file)).size <= KEPT_BYTES ? [] : undefined;
  let scored = 0;
  const count = await countRows(file, fromFile(), (row) => {
    if (row.recorded) scored++;
    kept?.push(row);
  });
  async function* rows(): AsyncGenerator<Row> {
    yield* kept ?? fromFile();
  }
  if (ungraded > 0) say(`Leaving out ${ungraded} rows whose gold is null.`);
  return { kind: kind!, count, scored, ungraded, rows };
}

/** As an export's rows are until their feedback comes. */
function isUngraded({ gold, correct }: PoolRecord): boolean {
  return gold === null && !correct;
}

function grade({ gold, correct }: PoolRecord, pool: Pool, { gradeBy }: Selection): boolean[] {
  if (correct && correct.length !== pool.candidates.length) {
    throw new StepvoteError('invalid_request', 'needs one verdict for each candidate', 'correct');
  }
  if (gradeBy === 'gold' && gold != null) return gradeByGold(pool, gold);
  if (correct) return correct;
  throw new StepvoteError('invalid_request', 'is missing', gradeBy);
}
