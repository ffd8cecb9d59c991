/** R-PRM's training data, in TRL's formats and with the very prompt that the scorer sends. */
import { groupBy } from '../lib/numbers';
import { promptFor, type PromptMessage } from '../scorers/generative/prompt';
import type { Template } from '../scorers/generative/template';
import { closingVerdict } from '../scorers/generative/verdict';
import { afterThinking } from '../text/thinking';
import type { Labeller } from './labeller';
import type { Solution } from './solutions';

/** One labelled step, with the sampled analyses that do and do not end on its label. */
export interface Analysed {
  id: string;
  question: string;
  prompt: PromptMessage[];
  agreeing: string[];
  disagreeing: string[];
}

/** Steps after the first faulty one have no label, and a prefix that chains share is analysed once. */
export function analyseSteps(
  solutions: Solution[],
  template: Template,
  samples: number,
  labeller: Labeller,
): Promise<Analysed[]> {
  const labelled = solutions.flatMap(({ id, question, steps, error_steps }) => {
    const fault = Math.min(...error_steps);
    const pieces = steps.slice(0, fault + 1).map((text, step) => ({ text, step }));
    return pieces
      .filter(({ text }) => text.trim())
      .map((piece) => {
        const prompt = promptFor(template, {
          question,
          before: pieces.slice(0, piece.step),
          targets: [piece],
        });
        return { id: `${id}/${piece.step}`, question, prompt, sound: piece.step !== fault };
      });
  });

  const analysed = [...groupBy(labelled, ({ prompt }) => prompt.at(-1)!.content).values()]
    .flatMap(([step, ...others]) =>
      others.some(({ sound }) => sound !== step!.sound)
        ? labeller.drop('steps that two chains label differently')
        : [step!],
    )
    .map(async ({ sound, ...step }) => {
      const replies = (await labeller.judge(step.prompt, samples)).flatMap((reply) => {
        const verdict = closingVerdict({ ...reply, tokens: [] });
        if (!verdict) return labeller.drop('analyses that do not end with a verdict');
        return [{ text: afterThinking(reply.text)!.trim(), agrees: verdict.saidYes === sound }];
      });
      const texts = (agrees: boolean) => [
        ...new Set(replies.filter((reply) => reply.agrees === agrees).map(({ text }) => text)),
      ];
      return { ...step, agreeing: texts(true), disagreeing: texts(false) };
    });
  return Promise.all(analysed);
}

const turn = (role: string, content: string) => [{ role, content }];

export function sftRows(
  { id, question, prompt, agreeing, disagreeing }: Analysed,
  labeller: Labeller,
): object[] {
  disagreeing.forEach(() => labeller.drop('analyses whose verdict is not the label'));
  return agreeing.map((text, index) => ({
    id: `${id}/${index}`,
    question,
    prompt,
    completion: turn('assistant', text),
  }));
}

export function dpoRows(
  { id, question, prompt, agreeing, disagreeing }: Analysed,
  labeller: Labeller,
): object[] {
  const pairs = agreeing.slice(0, disagreeing.length).map((text, index) => ({
    id: `${id}/${index}`,
    question,
    prompt,
    chosen: turn('assistant', text),
    rejected: turn('assistant', disagreeing[index]!),
  }));
  return pairs.length > 0 ? pairs : labeller.drop('steps without both a right and a wrong verdict');
}
