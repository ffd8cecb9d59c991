/** The answer that a reply states in so many words: in a tag, a box, or after a marker. */
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { closingSentences } from './conclusion';
import { found, type Found } from './found';
import { PART } from './markers';
import {
  contextOf,
  firstSentence,
  isAnswerLike,
  isName,
  isShortAnswer,
  isValue,
  leadingPhrase,
  SHORT_REMARK,
  withoutHedge,
} from './phrase';
import { prepare, type Reply } from './reply';
import { resultOf } from './result';
import { statementsIn, type Statement } from './statements';
import { CORRECTION, PRAISE, REFUSAL } from './words';

const TAG = /<(\/?)(?:final_)?answer>|\[(\/?)ANSWER\]|<\|(?:begin|(end))_of_box\|>/gi;

/** What the last pair of answer tags holds. A prompt asked for them, so they outrank all else. */
export function taggedText({ text }: Reply): string | null {
  let opened = -1;
  let inner: [number, number] | undefined;
  for (const { 0: tag, 1: slash, 2: otherSlash, 3: end, index } of text.matchAll(TAG)) {
    const isCloser = [slash, otherSlash, end].some(Boolean);
    if (isCloser && opened >= 0 && index > opened) inner = [opened, index];
    opened = isCloser ? -1 : index + tag.length;
  }
  return inner ? text.slice(...inner).trim() : null;
}

export function taggedAnswer(reply: Reply): Found | null {
  const text = taggedText(reply);
  if (!text) return null;
  // Some models put their whole reply in the tags, working and all.
  const inner = /\\boxed|answer\W{0,3}:/i.test(text)
    ? statedAnswer(prepare(text, reply.cues))
    : null;
  return inner ?? found(text.replace(/^```\w*\n([^]*)\n```$/, '$1'));
}

/** How firmly a statement gives its answer. */
enum Firmness {
  /** Words that may only be talk about the answer. The first of these counts. */
  Passing,
  /** A value or a conclusion, given in passing, rounded or retold. The last counts. */
  Likely,
  /** The last counts, so that a correction wins. */
  Firm,
}

interface Stated extends Found {
  firmness: Firmness;
}

export function statedAnswer(reply: Reply): Found | null {
  const statements = statementsIn(reply);
  let best: Stated | null = null;
  for (let at = statements.length - 1; at >= 0; at--) {
    const stated = read(statements[at]!, statements[at - 1], reply);
    if (stated?.firmness === Firmness.Firm)
      return withEarlierParts(stated, statements.slice(0, at + 1), reply);
    if (stated && (best?.firmness ?? Firmness.Passing) === Firmness.Passing) best = stated;
  }
  return best;
}

/** A label may bring a sentence or a long list, but not an essay. */
const MAX_LABELLED_WORDS = 40;

function read(
  statement: Statement,
  previous: Statement | undefined,
  { prose, cues }: Reply,
): Stated | null {
  const { text, shape, kind, concludes, isBelow, below = '' } = statement;
  // In "Antwort: Answer: 5" the second marker takes the first one's place.
  const follows = !!previous && statement.start - previous.end <= 1;
  const corrects = (): boolean =>
    !!previous &&
    CORRECTION.test(prose.slice(Math.max(previous.end, statement.start - 300), statement.start));
  const leads = statement.leads || follows || corrects();
  if (shape !== 'line') {
    if (!text || (shape === 'lines' && (!leads || wordCount(text) > MAX_LABELLED_WORDS * 2)))
      return null;
    return {
      answer: text,
      kind: shape === 'code' ? 'code' : undefined,
      firmness: leads ? Firmness.Firm : Firmness.Passing,
    };
  }

  const sentence = firstSentence(text, cues);
  const phrase = leadingPhrase(sentence, cues);
  const answer = withoutHedge(phrase);
  const isLabelled = kind === 'label' && leads;
  if (REFUSAL.test(answer)) return null;

  // "Final answer: The area is 12."
  const isWords = isLabelled && !isValue(answer);
  const result = isWords ? resultOf(sentence, cues, 'label') : null;
  // Under a label, a word with no full stop may be a title, and a sentence the first of several.
  const more = closingSentences(`${text.slice(sentence.length)}\n${below}`).join(' ');
  const isTitle = isBelow && !/[.。]\W*$/.test(text) && !SHORT_REMARK.test(more);
  const isFirstOfSeveral =
    /^\W*\p{Lu}.* \p{Ll}.*\.\W*$/u.test(sentence) && (!result || /\d/.test(more));
  const rest = isWords && (isTitle || isFirstOfSeveral) ? more : '';
  const context = `${result?.context ?? contextOf(sentence, answer)} ${rest}`;
  if (result) return { answer: result.answer, context, firmness: Firmness.Likely };

  const standsOut = isValue(answer) || isName(answer) || /^\W*(?:\*\*|["“`])/.test(sentence);
  if (isShortAnswer(answer, cues, isLabelled)) {
    if (isLabelled || (leads && standsOut && answer === phrase))
      return { answer, context, firmness: Firmness.Firm };
    const isLikely = isValue(answer) || (concludes && !PRAISE.test(answer));
    return { answer, context, firmness: isLikely ? Firmness.Likely : Firmness.Passing };
  }
  // A longer one is a label's one sentence, or after a phrase a list, a title or a quotation.
  const items = answer.split(', ');
  const isList = items.length > 2 && items.every((item) => wordCount(item) <= 3);
  const isWhole = isList || standsOut || (isLabelled && sentence === text);
  return isWhole &&
    wordCount(answer) <= MAX_LABELLED_WORDS &&
    isAnswerLike(answer, cues, isLabelled)
    ? { answer, context, firmness: Firmness.Likely }
    : null;
}

/** A part's label at the start of a line. A bare number counts only on the marker's own line. */
const PART_LABEL = new RegExp(
  String.raw`(?:^|\n)[ #*]{0,6}(?:answer (?:to |for )?)?${PART}|(?:^|\n)[ #*]{0,6}(?:\d[.)][^\n]*|answer \d:\W*)$`,
  'i',
);

/** In a reply to several questions, each labelled part has its answer, and all of them count. */
function withEarlierParts(last: Stated, statements: Statement[], reply: Reply): Found {
  const startsPart = (at: number): boolean => {
    const { start, end } = statements[at]!;
    const from = Math.max(statements[at - 1]?.end ?? 0, start - 2000);
    return PART_LABEL.test(reply.prose.slice(from, end).trimEnd());
  };
  const parts = [last.answer];
  for (let at = statements.length - 1; at > 0 && statements[at]!.kind !== 'box'; at--) {
    const earlier =
      startsPart(at) && startsPart(at - 1) && read(statements[at - 1]!, undefined, reply);
    if (!earlier) break;
    parts.unshift(earlier.answer);
  }
  return parts.length > 1 ? { answer: parts.map(stripMarkup).join('; ') } : last;
}
