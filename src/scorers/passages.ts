/** Makes a scorer of a judge: something that reads one window of a chain and scores its steps. */
import { inBatches } from '../lib/numbers';
import type { Calls } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import type { Job, ScoredChain, ScoredJob, ScorerKind } from './scorer';
import { layOut, type Layout, type Piece, type Window } from './windows';

/** Token counts are estimates, so a service may still refuse. Windows then shrink, this often. */
const MAX_SHRINKS = 4;

export type ShownStep = Pick<Piece, 'step' | 'text'>;

export interface Passage {
  question: string;
  /** Earlier steps, for context. */
  before: ShownStep[];
  judged: ShownStep[];
}

export interface Verdict {
  score: number;
  analysis?: string;
}

export interface Judge {
  /** The tokens that a question and its steps may take up. */
  capacity: number;
  stepsPerPassage: number;
  passagesPerBatch: number;
  callsPerBatch: number;
  /** For each passage, a verdict on each of its judged steps. */
  judge(passages: Passage[], calls: Calls): Promise<Verdict[][]>;
  ready(calls: Calls): Promise<void>;
}

export function fromPassages(judge: Judge): ScorerKind {
  return {
    calls(job) {
      const layout = layOut(job, judge.capacity, judge.stepsPerPassage);
      const known = knownVerdicts(job, layout);
      const keys = layout.chains.flatMap(({ windows }) => windows.map(({ key }) => key));
      const distinct = new Set(keys.filter((key) => !known.has(key)));
      return Math.ceil(distinct.size / judge.passagesPerBatch) * judge.callsPerBatch;
    },

    async score(job, calls) {
      for (let shrinks = 0, capacity = judge.capacity; ; shrinks++) {
        const layout = layOut(job, capacity, judge.stepsPerPassage);
        try {
          return await judgeAll(judge, job, layout, calls);
        } catch (error) {
          const tooLong = error instanceof UpstreamError && error.reason === 'too_long';
          if (!tooLong || shrinks === MAX_SHRINKS) throw error;
          capacity = layout.fullest * 0.6;
        }
      }
    },

    ready: (calls) => judge.ready(calls),
  };
}

async function judgeAll(judge: Judge, job: Job, layout: Layout, calls: Calls): Promise<ScoredJob> {
  const { cannotWin } = job;
  const verdicts = knownVerdicts(job, layout);

  /** A window that several chains share is judged once. */
  async function judgeWindows(windows: Window[]): Promise<void> {
    const fresh = windows.filter(({ key }) => !verdicts.has(key));
    const distinct = [...new Map(fresh.map((window) => [window.key, window])).values()];
    const batches = inBatches(distinct, judge.passagesPerBatch).map(async (batch) => {
      const passages = batch.map(({ pieces, lead, start, end }) => ({
        question: layout.question,
        before: pieces.slice(lead, start),
        judged: pieces.slice(start, end),
      }));
      const results = await judge.judge(passages, calls);
      for (const [position, { key, start, end }] of batch.entries()) {
        if (results[position]?.length !== end - start) throw new UpstreamError('bad_reply');
        verdicts.set(key, results[position]);
      }
    });
    await Promise.all(batches);
  }

  const chains = layout.chains.map(({ windows, windowed }) => ({ windows, windowed, done: 0 }));
  const scored = ({ windows, done }: (typeof chains)[number]) =>
    scoresOf(windows.slice(0, done), verdicts);
  // Step by step only where that can save calls; otherwise everything at once.
  const stride = cannotWin && judge.stepsPerPassage === 1 ? 1 : Infinity;
  for (let running = chains; running.length > 0;) {
    await judgeWindows(running.flatMap(({ windows, done }) => windows.slice(done, done + stride)));
    for (const chain of running) chain.done += stride;
    running = running.filter((chain) => {
      const next = chain.windows[chain.done];
      if (!next) return false;
      const { scores } = scored(chain);
      const midStep = next.pieces[next.start]!.step < scores.length;
      return midStep || !cannotWin?.(scores);
    });
  }
  return {
    chains: chains.map((chain) => ({ ...scored(chain), windowed: chain.windowed })),
    droppedTurns: layout.droppedTurns,
  };
}

function knownVerdicts({ known = [] }: Job, { chains }: Layout): Map<string, Verdict[]> {
  const verdicts = new Map<string, Verdict[]>();
  for (const [index, { scores, analyses }] of known.entries()) {
    for (const { key, pieces, start, end } of chains[index]!.windows) {
      if (pieces[end - 1]!.step >= scores.length) break;
      verdicts.set(
        key,
        pieces
          .slice(start, end)
          .map(({ step }) => ({ score: scores[step]!, analysis: analyses?.[step] })),
      );
    }
  }
  return verdicts;
}

/** A step that was judged in parts is as sound as its worst part. */
function scoresOf(windows: Window[], verdicts: Map<string, Verdict[]>): ScoredChain {
  const worst: Verdict[] = [];
  for (const { key, pieces, start } of windows) {
    for (const [offset, verdict] of verdicts.get(key)!.entries()) {
      const { step } = pieces[start + offset]!;
      if (verdict.score < (worst[step]?.score ?? Infinity)) worst[step] = verdict;
    }
  }
  return {
    scores: worst.map(({ score }) => score),
    analyses: worst.map(({ analysis }) => analysis),
  };
}
