/** Reports as text. */
import type { ProbeReport } from '../../evaluation/probe';
import type { StepReport } from '../../evaluation/steps';
import { oneLine, table } from '../terminal';
import { fixed, percent } from './figures';
import type { Report } from './measure';
import { describePools } from './print-pools';
import type { SearchReport } from './searches';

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
