import { plainText } from '../keys/text';
import { stripMarkup } from '../markup';
import { anyOf } from '../rewrite';
import { lastSentence } from './conclusion';
import { DENIAL, isOffered, optionQuotedIn, optionWithText } from './options';
import { leadingPhrase } from './phrase';
import { sentencesOf } from './sentences';
import { statementsIn } from './statements';

type Options = readonly string[];

const OPTION = anyOf(
  '[Oo]ption [Cc]hoice [Ll]etter [Oo]pción [Oo]pção [Aa]lternativa [Вв]ариант 选项',
);
const DRESS = /\\(?:text|math|box)[a-z]*|\\[()[\]]|[*_`${}"]/g;

/**
 * A letter at the start of a text. Before another word, "A" and "I" are words and "B cells" is a
 * name, so there a bare letter must be followed by a reason.
 */
const LEADING_LETTER = new RegExp(
  String.raw`^(?:(?:the |la )?${OPTION}:? ?)?(?:[([] ?([A-Za-z]) ?[)\]]|([A-Za-z])(?=$|[):。]|[.,;!](?: |$)| [-(])|` +
    String.raw`([A-Z])(?= ${anyOf('because since as is and or which')} |/[A-Z]|,[A-Z]|[^\x20-\x7E]))|^${OPTION} ([A-Z])\b`,
);
const SECOND_LETTER =
  /^[).]?(?:,? (?:and|or|&) |, ?|\/|和|或)(?:option )?\(?[A-Z](?:$|[).,;]| (?:and|or|are) )/;

/** A letter anywhere in a sentence: "(C)", "C)", "option C", "is C.". `f(A)` is not one. */
const NAMED_LETTER = new RegExp(
  String.raw`(?<![\w)])\(([A-Z])\)|${OPTION} ([A-Z])\b|(?<=^| )([A-Z])\)|(?:\bis|\bbe|\bchoose|\bpick|\bselect|\bwith|:) ([A-Z])(?=$|[.:])|(?<=^|, )([A-Z]) is (?:the )?(?:correct|best|right)`,
  'g',
);

const undressed = (text: string): string => plainText(text.replace(DRESS, ''));
const letterOf = (match: RegExpExecArray): string => match.slice(1).find(Boolean)!.toUpperCase();

/** The options that a text starts by choosing: none, one, or `several`. */
function leadingChoice(text: string, options: Options): string | null {
  const bare = stripMarkup(undressed(text));
  const match = LEADING_LETTER.exec(bare);
  const letter = match && isOffered(letterOf(match), options) ? letterOf(match) : null;
  // A lone letter is a label even where an option reads "B", as a blood group may.
  if (letter && bare.length <= 3 && !/[A-Z].*[A-Z]/i.test(bare)) return letter;
  const byText = optionWithText(text, options);
  if (byText) return byText;
  return letter && SECOND_LETTER.test(bare.slice(match![0].length)) ? SEVERAL : letter;
}

const SEVERAL = 'several';
const single = (choice: string | null): string | null => (choice === SEVERAL ? null : choice);

/** The one option that a sentence names by letter, in a clause that does not deny it. */
function namedChoice(sentence: string, options: Options): string | null {
  const letters = undressed(sentence)
    .split(/[,;] (?=but|not|so|however)| (?=because|since|as )/)
    .flatMap((clause) =>
      [...clause.matchAll(NAMED_LETTER)].filter(
        ({ 0: named, index }) =>
          !DENIAL.test(clause.slice(Math.max(0, index - 30), index + named.length + 14)),
      ),
    )
    .map(letterOf)
    .filter((letter) => isOffered(letter, options));
  return new Set(letters).size === 1 ? letters[0]! : null;
}

/** The letter of a bare answer: a letter in any usual dress, or an option's text. */
export const readChoice = (answer: string, options: Options): string | null =>
  single(leadingChoice(answer, options));

/** The last option that a text states as its answer. Stating two at once chooses neither. */
export function statedChoice(text: string, options: Options): string | null {
  for (const statement of statementsIn(text)) {
    const sentence = sentencesOf(statement.text.slice(0, 700))[0] ?? '';
    const choice =
      leadingChoice(statement.text, options) ??
      optionWithText(leadingPhrase(sentence), options) ??
      namedChoice(sentence, options) ??
      optionQuotedIn(sentence, options);
    if (choice) return single(choice);
  }
  return null;
}

const VERDICT =
  /\b(?:correct|best|closest|right) (?:option|choice)\b|\bis (?:the )?(?:correct|best|right)(?: answer| option| choice|[.,]| because)/gi;
const LABELLED_LINE = /^[*(]{0,3}[A-Z][.)]/gm;

/** The option that a reply settles on without calling it the answer. */
export function concludedChoice(text: string, options: Options): string | null {
  const reply = text.trim();
  const last = lastSentence(reply);
  // Where several lines start with a letter, the reply is going through the options.
  const labelled = [...reply.matchAll(LABELLED_LINE)];
  const isReview =
    labelled.length > 1 && /^[*(]{0,3}[A-Z][.)]/.test(lineAt(reply, reply.length - 1));

  const verdict = [...reply.matchAll(VERDICT)].at(-1);
  const verdictSentence =
    verdict && sentencesOf(lineAt(reply, verdict.index)).findLast((s) => s.includes(verdict[0]));
  const byLetter =
    (last && !isReview ? namedChoice(last, options) : null) ??
    (verdictSentence ? namedChoice(verdictSentence, options) : null);
  if (byLetter) return byLetter;

  const line = labelled.length === 1 ? lineAt(reply, labelled[0]!.index) : lineAt(reply, 0);
  const opensOrEnds = reply.startsWith(line) || reply.endsWith(line);
  const byLine = labelled.length <= 1 && opensOrEnds && !DENIAL.test(line.slice(0, 20));
  return (
    (byLine ? readChoice(line, options) : null) ??
    (last && !isReview ? optionQuotedIn(last, options) : null)
  );
}

/** The line that holds an index, cut to a readable length around it. */
function lineAt(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - 350), index);
  const after = text.slice(index, index + 350);
  return before.slice(before.lastIndexOf('\n') + 1) + after.split(/\r?\n/, 1)[0]!;
}
