/**
 * Measures answer keys on labelled pairs: JSON Lines of `{ gold, answer, same }`.
 *
 *     npx tsx scripts/check-answers.ts FILE [--verbose]
 */
import { program } from 'commander';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { answerKey } from '../src/answers';

const Answer = z.union([z.string(), z.number()]).transform(String);
const Pair = z.object({ gold: Answer, answer: Answer, same: z.boolean() });
type Pair = z.infer<typeof Pair>;

function readPairs(file: string): Pair[] {
  const lines = new TextDecoder().decode(readFileSync(file)).split('\n');
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [Pair.parse(JSON.parse(line))] : [];
    } catch (cause) {
      const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : 'not JSON';
      throw new Error(`${file}, line ${index + 1}: ${reason}`, { cause });
    }
  });
}

const isMerged = ({ gold, answer }: Pair): boolean =>
  answerKey(gold, { format: 'math' }) === answerKey(answer, { format: 'math' });

function report(file: string, { verbose }: { verbose?: boolean }): void {
  const pairs = readPairs(file);
  for (const same of [true, false]) {
    const labelled = pairs.filter((pair) => pair.same === same);
    const merged = labelled.filter(isMerged).length;
    console.log(`${same ? 'Equal' : 'Different'} pairs merged: ${merged} of ${labelled.length}`);
    for (const pair of verbose ? labelled.filter((pair) => isMerged(pair) !== same) : []) {
      console.log(`  ${JSON.stringify(pair.gold)}  ${JSON.stringify(pair.answer)}`);
    }
  }
}

try {
  program
    .argument('<file>', 'JSON Lines of { gold, answer, same }')
    .option('--verbose', 'list the pairs on which keys and labels disagree')
    .action(report)
    .parse();
} catch (error) {
  program.error(error instanceof Error ? error.message : String(error));
}
