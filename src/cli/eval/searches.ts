/** `stepvote eval --search`: accuracy against tokens spent, on questions with gold answers. */
import type { Stepvote } from '../../client';
import { gradeByGold } from '../../evaluation/grading';
import { chatOf, readRecord, requestOf } from '../../evaluation/records';
import { StepvoteError } from '../../lib/errors';
import { mean } from '../../lib/numbers';
import { shareTrue } from '../../lib/statistics';
import { readPool } from '../../ranking/pool';
import type { SearchName } from '../../search';
import type { ChatCompletion } from '../../server/routes/chat/schema';
import { Failure } from '../failure';
import type { Journal } from '../journal';
import { mapWithProgress } from '../progress';
import { countRows, firstRows, readRows } from '../rows';
import { retryIfRateLimited, TIMEOUT_MS } from './live';

export interface SearchPlan {
  search: SearchName[];
  n: number[];
  generator?: string;
  scorer?: string;
  model?: string;
  maxTokens?: number;
  only?: string;
  limit?: number;
  concurrency: number;
  seed: number;
}

export interface SearchReport {
  kind: 'searches';
  generator: string;
  questions: number;
  /** `n` is the iterations of `mcts`. Tokens are means for one question. */
  searches: {
    search: SearchName;
    n: number;
    accuracy: number;
    unfinished: number;
    prompt_tokens: number;
    completion_tokens: number;
    scorer_tokens: number;
  }[];
}

/** Checks the file, and gives the measurement to run once there is a server. */
export async function planSearches(file: string, plan: SearchPlan) {
  const wanted = ({ domain }: ReturnType<typeof readQuestionRow>) =>
    !plan.only || domain === plan.only;
  const rows = () => firstRows(readRows(file, readQuestionRow), plan.limit, wanted);
  const total = await countRows(file, rows());
  // One whole answer is the baseline that every search has to beat.
  const grid = plan.search.flatMap((search) => plan.n.map((n) => ({ search, n })));
  const runs = [
    { search: 'sample' as const, n: 1 },
    ...grid.filter(({ search, n }) => search !== 'sample' || n > 1),
  ];

  return async (client: Stepvote, journal: Journal, scorer: string): Promise<SearchReport> => {
    const model =
      plan.generator ??
      (await client.call<{ data: { id: string }[] }>('GET', '/v1/models')).data[0]?.id;
    if (!model) throw new Failure('The server has no generator. Set GENERATORS.');

    const results = await mapWithProgress(
      rows(),
      { verb: 'Searched', total, concurrency: plan.concurrency },
      async (row) => {
        const outcomes = [];
        for (const { search, n } of runs) {
          const stepvote = {
            search,
            n,
            iterations: n,
            scorer,
            ...row.comparison,
            on_scorer_error: 'fail',
            timeout_ms: TIMEOUT_MS,
          };
          const body = {
            model,
            messages: row.messages,
            seed: plan.seed,
            max_tokens: plan.maxTokens,
            stepvote,
          };
          const outcome = journal.once([plan.model, body], async () => {
            const reply = await retryIfRateLimited(row.name, () =>
              client.call<ChatCompletion>('POST', '/v1/chat/completions', body),
            );
            const { answer, usage } = reply.stepvote;
            return {
              answer,
              unfinished: reply.choices[0].finish_reason === 'length',
              ...reply.usage,
              ...usage,
            };
          });
          outcomes.push({ ...(await outcome), right: row.isRight((await outcome).answer) });
        }
        return outcomes;
      },
    );

    const searches = runs.map((run, index) => {
      const outcomes = results.map((row) => row[index]!);
      const tokens = (field: `${'prompt' | 'completion' | 'scorer'}_tokens`) =>
        mean(outcomes.map((outcome) => outcome[field]));
      return {
        ...run,
        accuracy: shareTrue(outcomes.map(({ right }) => right)),
        unfinished: shareTrue(outcomes.map(({ unfinished }) => unfinished)),
        prompt_tokens: tokens('prompt_tokens'),
        completion_tokens: tokens('completion_tokens'),
        scorer_tokens: tokens('scorer_tokens'),
      };
    });
    return { kind: 'searches', generator: model, questions: total, searches };
  };
}

function readQuestionRow(json: unknown, index: number) {
  const record = readRecord(json);
  if (record.kind !== 'pool' || record.gold == null)
    throw new StepvoteError('invalid_request', 'is missing', 'gold');
  const { id, domain, options, answer_format: given, gold } = record;
  const answer_format = given === 'text' || given === 'exact' ? given : 'math';
  // A bad gold answer is found here, before any search is paid for.
  const gradeOf = (answer: string) => {
    const candidates = [{ text: answer, answer }];
    return gradeByGold(
      readPool({ ...requestOf({ ...record, candidates }), answer_format }),
      gold,
    )[0]!;
  };
  gradeOf(gold);
  return {
    name: id ?? `row ${index + 1}`,
    domain,
    // The server writes the options after the question itself.
    messages: chatOf({ ...record, options: null }),
    comparison: { options, answer_format },
    isRight: (answer: string | null) => answer !== null && gradeOf(answer),
  };
}
