/** Replies that open with their answer, or that are nothing else. */
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { closingSentences, WORKING } from './conclusion';
import type { Found } from './found';
import { contextOf, firstSentence, isName, isValue, REACH, shortPhrase } from './phrase';
import type { Reply } from './reply';
import { opening, REFUSAL, THEREFORE, YES_OR_NO } from './words';

/** Punctuation must follow, or "No single cause explains it" would be a no. */
const VERDICT = String.raw`[*_]{0,3}(?<word>${YES_OR_NO.source})[*_]{0,3}(?:[.,;:!。，、！\n]| ?[—–]| - |$)`;
const OPENS_WITH_VERDICT = new RegExp(`^[#>¡ ]{0,4}${VERDICT}`, 'iu');
const CLOSES_WITH_VERDICT = new RegExp(`${opening(THEREFORE).source}[,:]? ${VERDICT}`, 'iu');

/** A yes or no that opens a reply, unless its conclusion gives another. */
export function yesOrNo({ prose, cues }: Reply): Found | null {
  if (cues.rulesOutYesNo || cues.wantsEssay) return null;
  const closing = CLOSES_WITH_VERDICT.exec(closingSentences(prose).at(-1) ?? '');
  const match = closing ?? OPENS_WITH_VERDICT.exec(prose);
  return match && { answer: match.groups!.word!, kind: match[0] === prose ? undefined : 'verdict' };
}

const MAX_SENTENCE_WORDS = 12;
const MAX_LINES = 20;
/** The model talks of itself, or left a template unfilled. */
const NOT_A_RESULT = /^I[ '’]|[{}]/;

/** A reply that is one short phrase or sentence, with at most a sign-off after it. */
export function shortReply({ text, fences, cues }: Reply): Found | null {
  if (text.length > REACH || fences.length > 0 || REFUSAL.test(text)) return null;
  const [sentence, ...others] = closingSentences(text);
  if (!sentence || /answer|\?$/i.test(sentence)) return null;
  // Had a yes or no been asked for, it would have been read by now.
  if (OPENS_WITH_VERDICT.test(sentence) && wordCount(text) > 1) return null;
  if (others.length > 0)
    return cues.wantsEssay ? null : (linesOfValues(text, cues) ?? headline(text, cues));

  const answer = shortPhrase(sentence, cues) ?? '';
  const context = contextOf(sentence, answer);
  if (isValue(answer)) return { answer, context };
  // "Hello!" looks like a name, but is only said.
  const isSaid = /[!！]$/.test(sentence);
  if (isName(answer) && !isSaid) return { answer, context, kind: 'words' };
  if (cues.wantsEssay || NOT_A_RESULT.test(sentence) || WORKING.test(sentence)) return null;
  const isWords = !isSaid && wordCount(answer) <= 2 && !/^An? /.test(answer);
  if (answer) return { answer, context, kind: isWords ? 'words' : 'sentence' };
  const isShort = /[.。]$/.test(sentence) && wordCount(sentence) <= MAX_SENTENCE_WORDS;
  return isShort ? { answer: stripMarkup(sentence), kind: 'sentence' } : null;
}

/** Several lines with no sentence among them, such as a grid or a list of names. */
function linesOfValues(text: string, cues: Reply['cues']): Found | null {
  const isBare = (line: string): boolean =>
    shortPhrase(line, cues) !== null && wordCount(line) <= 3 && !/[.!?:。]$/.test(line.trim());
  const lines = text.split('\n');
  return lines.length > 1 && lines.length <= MAX_LINES && lines.every(isBare)
    ? { answer: text }
    : null;
}

/** "**Canberra.** It was chosen in 1908": a value or a name, and then a few words on it. */
function headline(text: string, cues: Reply['cues']): Found | null {
  const first = firstSentence(text.split('\n')[0]!, cues);
  const phrase = stripMarkup(first);
  const isAnswer = isValue(phrase)
    ? !/[=:]|^\d\.$|^\p{L}/u.test(first)
    : isName(phrase) &&
      (/^\*\*.*\.\*{0,2}$/.test(first) || (/\D\.$/.test(first) && cues.mentions(phrase)));
  return isAnswer && !/^(?:#|step)/i.test(phrase) ? { answer: phrase } : null;
}
