import { sentencesOf } from '../../text/sentences';
import { lastSentence } from './conclusion';
import { DENIAL, LABELLED_LINE, leadingLetter, lettersNamed } from './letters';
import type { Options } from './options';
import { isOffered, optionQuotedIn, optionWithText, optionWithValue } from './options';
import { leadingPhrase } from './phrase';
import { REACH, statementsIn } from './statements';

/** The letter of a bare answer: a letter in any usual dress, or an option's text or value. */
export function readChoice(answer: string, options: Options): string | null {
  const leading = leadingLetter(answer);
  const isChosen = leading && !leading.hasRival && isOffered(leading.letter, options);
  // A lone letter is a label even where an option reads "B", but "E. coli" is an option's text.
  if (isChosen && leading.isAlone) return leading.letter;
  return (
    optionWithText(answer, options) ??
    (isChosen ? leading.letter : optionWithValue(answer, options))
  );
}

/** The last option that a text states, or that is all it says. Stating two at once chooses neither. */
export function statedChoice(text: string, options: Options): string | null {
  const runOn = text.search(RUN_ON);
  return (
    (runOn > 0 ? lastChoice(text.slice(0, runOn), options) : null) ?? lastChoice(text, options)
  );
}

/** A model prompted with examples may run on, to a question of its own or a recap of the others. */
const RUN_ON =
  /\nQ(?:uestion)?:|(?:summari[sz]|combin)(?:e|ing) all the answers|总结(?:以上|所有){1,2}(?:问题的)?答案/;

function lastChoice(text: string, options: Options): string | null {
  for (const { text: stated, isList } of statementsIn(text)) {
    if (isList) continue;
    const choice = readChoice(stated, options);
    if (choice !== null || leadingLetter(stated)?.hasRival) return choice;

    const sentence = sentencesOf(stated.slice(0, REACH))[0] ?? '';
    const described =
      readChoice(leadingPhrase(sentence), options) ??
      namedChoice(sentence, options) ??
      optionQuotedIn(sentence, options);
    if (described) return described;
  }
  const reply = text.trim();
  return reply.length <= REACH && !reply.includes('\n') ? choiceOnOwnLine(reply, 0, options) : null;
}

/** The option that a reply settles on without calling it the answer. */
export function concludedChoice(text: string, options: Options): string | null {
  const reply = text.trim();
  const labelled = [...reply.matchAll(LABELLED_LINE)].map(({ index }) => index);
  // A reply that ends among labelled lines was still going through the options.
  const isReview = labelled.length > 1 && labelled.at(-1)! > reply.lastIndexOf('\n');
  const conclusion = (isReview ? null : lastSentence(reply)) ?? '';
  return (
    namedChoice(conclusion, options) ??
    namedChoice(lastVerdict(reply), options) ??
    (labelled.length <= 1 ? choiceOnOwnLine(reply, labelled[0] ?? 0, options) : null) ??
    optionQuotedIn(conclusion, options)
  );
}

function namedChoice(sentence: string, options: Options): string | null {
  const letters = new Set(lettersNamed(sentence).filter((letter) => isOffered(letter, options)));
  return letters.size === 1 ? [...letters][0]! : null;
}

const VERDICT =
  /\b(?:correct|best|closest|right) (?:option|choice)\b|\bis (?:the )?(?:correct|best|right)(?: answer| option| choice|[.,]| because)/gi;

/** The last sentence that calls something the right option. */
function lastVerdict(reply: string): string {
  const verdict = [...reply.matchAll(VERDICT)].at(-1);
  if (!verdict) return '';
  const sentences = sentencesOf(lineAt(reply, verdict.index));
  return sentences.findLast((sentence) => sentence.includes(verdict[0])) ?? '';
}

/** A reply may open with its choice and then explain, or lead up to it. */
function choiceOnOwnLine(reply: string, index: number, options: Options): string | null {
  const line = lineAt(reply, index);
  const opensOrEnds = reply.startsWith(line) || reply.endsWith(line);
  if (!opensOrEnds) return null;
  // "(b) …" labels a part of the question, unless an option follows.
  const part = /^\(?[a-z][.)] /.exec(line)?.[0] ?? '';
  const isDenied = DENIAL.test(line.slice(0, 20));
  return part || isDenied
    ? optionWithText(line.slice(part.length), options)
    : readChoice(line, options);
}

/** The line that holds an index, as far as it is within reach. */
function lineAt(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - REACH), index);
  const after = text.slice(index, index + REACH);
  return before.slice(before.lastIndexOf('\n') + 1) + after.split(/\r?\n/, 1)[0]!;
}
