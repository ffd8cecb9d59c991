/** The options that a reply chooses, as their letters: `B`, or `A, C`. */
import { letterAt } from '../../conversations/options';
import { endsOf, sentencesOf } from '../../text/sentences';
import { AS_TEXT, optionWithText, optionWithValue, type Options } from '../keys/options';
import { textKey } from '../keys/text';
import { lastSentence, openingResult } from './conclusion';
import { jsonAmongProse, jsonAnswer } from './json';
import { leadingLetter, lettersNamed, listedLetters } from './letters';
import { leadingPhrase, REACH } from './phrase';
import type { Reply } from './reply';
import { taggedText } from './stated';
import { statementsIn } from './statements';
import { APPROVAL, CONTRAST, COPULA, DENIAL, opening, PREFERENCE, THEREFORE } from './words';

const isOffered = (letter: string, options: Options): boolean => letter < letterAt(options.length);

export function chosenOptions(reply: Reply, options: Options): string | null {
  const read = (text?: string | null): string | null => (text ? readChoice(text, options) : null);
  const delimited = read(jsonAnswer(reply)?.answer ?? taggedText(reply));
  if (delimited) return delimited;
  const stated = statedChoice(reply, options);
  if (stated !== undefined) return stated;
  return (
    read(jsonAmongProse(reply)?.answer) ??
    choiceOnOwnLine(reply, options) ??
    approvedChoice(reply.prose, options) ??
    closingChoice(reply, options) ??
    read(openingResult(reply)?.answer)
  );
}

/** The letters of a bare answer: letters however they are marked up, or an option's text or value. */
export function readChoice(answer: string, options: Options): string | null {
  const leading = leadingLetter(answer);
  const isChosen = leading && !leading.isUndecided && isOffered(leading.letter, options);
  // A lone letter is a label even where an option reads "B", but "E. coli" is an option's text.
  if (isChosen && leading.isAlone) return leading.letter;
  const byText = optionWithText(answer, options);
  if (byText) return byText;
  // "(D) A and B" is one option.
  if (isChosen && optionWithText(answer.replace(/^\S+ /, ''), options)) return leading.letter;

  const named = answer.slice(0, 400).split(/,? and |, /, 27);
  const byTexts = named.length > 1 ? named.map((text) => optionWithText(text, options)) : [null];
  const listed = byTexts.every((letter) => letter !== null) ? byTexts : listedLetters(answer);
  const several = [...new Set(listed)].sort();
  if (several.length > 1) {
    return several.every((letter) => isOffered(letter, options)) ? several.join(', ') : null;
  }
  return isChosen ? leading.letter : optionWithValue(answer, options);
}

/** The last choice that a reply states. Null when it states "A or B", and undefined for none. */
function statedChoice(reply: Reply, options: Options): string | null | undefined {
  for (const { text, shape, leads } of statementsIn(reply).reverse()) {
    if (shape === 'lines' && !leads) continue;
    const choice = readChoice(text, options);
    // A list of every option under a heading is a review of them.
    if (shape === 'lines' && choice?.split(', ').length === options.length) continue;
    if (choice !== null || leadingLetter(text)?.isUndecided) return choice;

    const sentence = sentencesOf(text.slice(0, REACH))[0] ?? '';
    const described =
      readChoice(leadingPhrase(sentence), options) ??
      namedChoice(sentence, options) ??
      optionQuotedIn(sentence, options);
    if (described) return described;
  }
  return undefined;
}

function namedChoice(sentence: string, options: Options): string | null {
  const letters = new Set(lettersNamed(sentence).filter((letter) => isOffered(letter, options)));
  return letters.size === 1 ? [...letters][0]! : null;
}

/** The one option whose words occur in a text. Of "cell" and "cell wall", the longer counts. */
function optionQuotedIn(text: string, options: Options): string | null {
  const haystack = textKey(text).toLowerCase();
  const keys = AS_TEXT.optionKeys(options);
  const quoted = keys.filter((key) => {
    const at = /\p{L}{4}/u.test(key) ? haystack.indexOf(key) : -1;
    return (
      at >= 0 && !/[\p{L}\d-]/u.test(haystack.charAt(at - 1) + haystack.charAt(at + key.length))
    );
  });
  const [longest, ...others] = quoted.sort((a, b) => b.length - a.length);
  if (!longest || !others.every((key) => longest.includes(key))) return null;
  // "It is smaller than Saturn" does not choose Saturn.
  const isDenied =
    DENIAL.test(haystack.replace(longest, '')) ||
    / than (?:the )?$/.test(haystack.split(longest, 1)[0]!);
  return isDenied ? null : letterAt(keys.indexOf(longest));
}

/** A line that starts with an option's label, or is one. Lower case labels the parts of a question. */
const LABELLED = /^[-*#>( ]{0,6}[A-Z](?:[.)．:]|\**$)/;
const LEADS_IN = new RegExp(`(?:${COPULA.source.replace(':?\\s', '')})\\W{0,3}$`);

/** An option on a line of its own: after "the best is:", or as the only such line in the reply. */
function choiceOnOwnLine({ prose, cues }: Reply, options: Options): string | null {
  const lines = endsOf(prose, 2 * REACH)
    .split('\n')
    .flatMap((line) => line.trim() || []);
  const labelled = lines.flatMap((line, at) => (LABELLED.test(line) ? [at] : []));
  const read = (at: number): string | null => {
    const line = lines[at]!;
    // "(b) …" labels a part of the question, unless an option follows.
    const part = /^\(?[a-z][.)] /.exec(line)?.[0] ?? '';
    const own = optionWithText(line.replace(/^\W*\w\W+ /, ''), options);
    return part || (DENIAL.test(line.slice(0, 40)) && !own)
      ? optionWithText(line.slice(part.length), options)
      : readChoice(line, options);
  };

  const introduced = lines.flatMap((_, at) => {
    const before = lines[at - 1] ?? '';
    const isLedIn =
      LEADS_IN.test(before) || (/[:：]\W{0,2}$/.test(before) && APPROVAL.test(before));
    return isLedIn && !labelled.includes(at + 1) ? [at] : [];
  });
  // "The wrong one is:" brings in the choice only where that is what was asked.
  const isRejected = (at: number): boolean =>
    !cues.isNegative && DENIAL.test(sentencesOf(lines[at - 1] ?? '').at(-1) ?? '');
  const chosen = introduced
    .filter((at) => !isRejected(at))
    .slice(-3)
    .map(read)
    .findLast(Boolean);
  if (chosen) return chosen;

  const [only = 0] = labelled;
  const ticked = labelled.filter((at) => /[-–—:(] ?\**(?:correct|✓|✔|✅)\W*$/i.test(lines[at]!));
  if (ticked.length === 1) return leadingLetter(lines[ticked[0]!]!)?.letter ?? null;
  if (labelled.length > 1 || isRejected(only) || lines.length === 0) return null;
  const standsOut =
    only === 0 || only === lines.length - 1 || /[:：]\W{0,2}$/.test(lines[only - 1]!);
  return standsOut ? read(only) : null;
}

const TURNS_AWAY = opening(CONTRAST);
const CONCLUDES = opening(THEREFORE);

/** The last sentence that calls one option the right one, else the first that prefers one. */
function approvedChoice(text: string, options: Options): string | null {
  const sentences = sentencesOf(endsOf(text, 2 * REACH)).filter(
    (sentence) => !TURNS_AWAY.test(sentence) && !LABELLED.test(sentence),
  );
  const preferences = sentences.filter((sentence) => PREFERENCE.test(sentence));
  const verdicts = sentences.filter(
    (sentence) =>
      APPROVAL.test(sentence) || (CONCLUDES.test(sentence) && preferences.includes(sentence)),
  );
  const firmestFirst = [...verdicts.slice(-8).reverse(), ...preferences.slice(0, 4)];
  return firmestFirst.map((sentence) => namedChoice(sentence, options)).find(Boolean) ?? null;
}

const TURN = /; |, (?:and )?(?=(?:but|yet|while|whereas|so|which|that leaves|leaving|therefore) )/;

/** The option that the last sentence arrives at. Merely naming one is not choosing it. */
function closingChoice({ prose, cues }: Reply, options: Options): string | null {
  const sentence = lastSentence(prose);
  if (!sentence || LABELLED.test(sentence)) return null;
  const named = (text: string) => namedChoice(text, options) ?? optionQuotedIn(text, options);
  const arrives = CONCLUDES.test(sentence) || APPROVAL.test(sentence) || sentence === prose;
  const only = named(arrives ? sentence : (sentence.split(COPULA).slice(1).at(-1) ?? ''));
  if (only && !TURNS_AWAY.test(sentence)) return only;

  // Of several, it is the one of which a clause says what was asked, or to which the sentence turns from the others.
  const asked = sentence.split(/[,;:] | (?:and|but|while) /).flatMap((clause) => {
    const letter = optionQuotedIn(clause, options) ?? '';
    const rest = clause
      .toLowerCase()
      .replace(options[letter.charCodeAt(0) - 65]?.toLowerCase() ?? '', '');
    return letter && cues.restates(rest.replace(/\b(?:only|one|but|while)\b/g, '')) ? letter : [];
  });
  const [last = '', ...earlier] = sentence.split(TURN).reverse();
  const turns =
    earlier.length > 0 &&
    (!named(earlier.join(', ')) || /^(?:so|which|that|leaving|therefore) /.test(last));
  if (asked.length > 0 || !turns) return new Set(asked).size === 1 ? asked[0]! : null;
  return (
    named(last) ??
    optionWithValue(/(?<=(?:is|be|leaves|leaving) )\S+$/.exec(last)?.[0] ?? '', options)
  );
}
