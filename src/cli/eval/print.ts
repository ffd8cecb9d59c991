/** Reports as text. */
import type { PoolReport } from '../../evaluation/pools';
import type { ProbeReport } from '../../evaluation/probe';
import type { StepReport } from '../../evaluation/steps';
import { nameOf } from '../../evaluation/strategies';
import { oneLine, table } from '../terminal';
import type { Disagreement, Report } from './measure';
import type { SearchReport } from './searches';

const fixed = (value: number, digits: number) =>
  Number.isNaN(value) ? '-' : value.toFixed(digits);
const percent = (share: number) => fixed(share * 100, 1);
const signed = (share: number) => `${share < 0 ? '' : '+'}${percent(share)}`;

export function describe(report: Report): string {
  return sectionsOf(report).filter(Boolean).join('\n\n');
}

function sectionsOf(report: Report): (string | false)[] {
  switch (report.kind) {
    case 'pools':
      return describePools(report);
    case 'steps':
      return describeSteps(report);
    case 'probe':
      return describeProbes(report);
    case 'searches':
      return describeSearches(report);
  }
}

/** The strategies worth a column or a line: each aggregator once, with the default reducer. */
export function headlineNames({ strategies }: PoolReport): string[] {
  return [
    ...strategies.filter(({ reducer }) => (reducer ?? 'min') === 'min').map(nameOf),
    'any right',
  ];
}

function describePools(report: PoolReport & { disagreements: Disagreement[] }): (string | false)[] {
  const { questions, candidates, answers_found, strategies, domains, by_n, disagreements } = report;
  const names = headlineNames(report);
  const columns = (accuracy: Record<string, number>, shown: string[]) =>
    shown.map((name) => percent(accuracy[name]!));
  const scored = strategies.length > 1;
  return [
    `${questions} questions and ${candidates} candidates, with an answer found in ${percent(answers_found)}%.`,
    table([
      [
        'Strategy',
        'Accuracy',
        ...(scored ? ['Gain', '95% interval', 'Won', 'Lost', 'McNemar p', 'b'] : []),
      ],
      ['first', percent(report.first)],
      ['pass@1', percent(report.pass_at_1)],
      ...strategies.map(({ accuracy, gain, b, ...strategy }) => [
        nameOf(strategy),
        percent(accuracy),
        ...(gain
          ? [
              signed(gain.mean),
              gain.interval.map(signed).join(' to '),
              String(gain.wins),
              String(gain.losses),
              gain.p.toPrecision(2),
            ]
          : []),
        ...(b ? [b.toFixed(2)] : []),
      ]),
      ['any right', percent(report.any_right)],
    ]),
    scored
      ? "Gains are over majority. The logit vote's accuracy is cross-validated; its b is fitted on all rows."
      : 'The file has no scores. Add --live to score it.',
    domains.length > 1 &&
      table([
        ['Domain', 'Questions', 'first', ...names],
        ...domains.map((row) => [
          oneLine(row.domain, 30),
          String(row.questions),
          ...columns(row.accuracy, ['first', ...names]),
        ]),
      ]),
    table([
      ['N', ...names],
      ...by_n.map(({ n, accuracy }) => [String(n), ...columns(accuracy, names)]),
    ]),
    disagreements.length > 0 &&
      `Our grading and the file's "correct" differ on ${disagreements.length} candidates. --json lists them.`,
  ];
}

function describeSteps({ threshold, categories, overall }: StepReport): string[] {
  const rows = [...categories, { category: 'overall', ...overall }].map((row) => [
    oneLine(row.category, 30),
    String(row.solutions),
    ...[row.faulty_accuracy, row.sound_accuracy, row.processbench_f1, row.prmbench_score].map(
      percent,
    ),
    ...[row.auc, row.length_auc].map((auc) => fixed(auc, 3)),
  ]);
  return [
    `A step under ${threshold} is faulty.`,
    table([
      [
        'Category',
        'Solutions',
        'Faulty',
        'Sound',
        'ProcessBench F1',
        'PRMBench',
        'AUC',
        'Length AUC',
      ],
      ...rows,
    ]),
    `The overall AUC's 95% interval is ${overall.auc_interval.map((auc) => fixed(auc, 3)).join(' to ')}.`,
  ];
}

function describeProbes({ solutions, corrupted_step, last_step }: ProbeReport): string[] {
  const row = (name: string, { fell, mean_fall }: typeof last_step) => [
    name,
    `${percent(fell)}%`,
    mean_fall.toFixed(3),
  ];
  return [
    `One middle step was corrupted in each of ${solutions} sound solutions.`,
    table([
      ['Score of', 'Fell in', 'Mean fall'],
      row('that step', corrupted_step),
      row('the last step', last_step),
    ]),
  ];
}

function describeSearches({ generator, questions, searches }: SearchReport): string[] {
  const rows = searches.map(({ search, n, accuracy, unfinished, ...tokens }) => [
    search,
    String(n),
    ...[accuracy, unfinished].map(percent),
    ...[tokens.completion_tokens, tokens.prompt_tokens, tokens.scorer_tokens].map((count) =>
      count.toFixed(0),
    ),
  ]);
  return [
    `${questions} questions, answered by ${oneLine(generator)}. Tokens are means for one question.`,
    table([['Search', 'N', 'Accuracy', 'Unfinished', 'Tokens written', 'Read', 'Scored'], ...rows]),
  ];
}
