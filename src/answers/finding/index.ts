/** Finds a reply's answer. Each way of finding one is a file here, and they are tried firmest first. */
import { visible } from '../../text/characters';
import type { Cues } from '../question/cues';
import type { Rules } from '../question/rules';
import { chosenOptions, readChoice } from './choice';
import { codeAnswer } from './code';
import { concludedAnswer } from './conclusion';
import { exactAnswer } from './exact';
import { found, type Found } from './found';
import { jsonAmongProse, jsonAnswer } from './json';
import { prepare, type Reply } from './reply';
import { shortReply, yesOrNo } from './short';
import { statedAnswer, taggedAnswer } from './stated';

const FINDERS: ((reply: Reply) => Found | null)[] = [
  jsonAnswer,
  taggedAnswer,
  statedAnswer,
  jsonAmongProse,
  yesOrNo,
  codeAnswer,
  concludedAnswer,
  shortReply,
];

/** The answer in a reply whose thinking has been removed. With options, it is their letters. */
export function findAnswer(text: string, rules: Rules, cues: Cues): Found | null {
  if (rules.format === 'exact') return exactAnswer(text, cues);
  const reply = prepare(text, cues);
  if (rules.format === 'choice') return found(chosenOptions(reply, rules.options ?? []));
  for (const find of FINDERS) {
    const result = find(reply);
    if (result) return result;
  }
  return null;
}

/** A bare answer, such as a gold one, in the form that `findAnswer` gives. */
export function readAnswer(answer: string, rules: Rules, cues: Cues): string | null {
  const text = (rules.format === 'exact' ? answer : visible(answer)).trim();
  if (!text) return null;
  if (rules.format !== 'choice') return text;
  return readChoice(text, rules.options ?? []) ?? findAnswer(text, rules, cues)?.answer ?? null;
}
