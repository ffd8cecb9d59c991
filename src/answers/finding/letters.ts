/** The letters of options, as replies write them. */
import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { plainText } from '../keys/text';
import { DENIAL, OPTION } from './words';

const MARKUP = /\\(?:text|math|box)[a-z]*|\\[()[\]]|[*_`${}"]/g;
const OPTION_WORD = new RegExp(`${OPTION.source}:? ?(?=[([]?[A-Za-z](?![a-z]))`, 'giu');

/** Without markup, and with any language's word for "option" as `§`. */
const withoutMarkup = (text: string): string =>
  plainText(text.replace(MARKUP, '')).replace(OPTION_WORD, '§');

const letterOf = (match: RegExpExecArray): string => match.slice(1).find(Boolean)!.toUpperCase();

/** Before another word, "A" and "I" are words and "B cells" is a name, unless a reason follows. */
const LEADING = new RegExp(
  `^(?:(?:[Tt]he |[Ll]a )?§)?(?:${[
    String.raw`[([] ?([A-Za-z]) ?(?=$|[)\],])[)\]]?`,
    String.raw`([A-Za-z])(?=$|[):。]|[.,;!](?: |$)| [-(]|\.[\u3000-\uD7FF])`,
    String.raw`([A-Z])(?= ${anyOf('because since as is and or which')} |[/,&][A-Z]|[\u3000-\uD7FF])`,
  ].join('|')})|^§([A-Z])\\b`,
);
const ALTERNATIVE = /^[).]?(?:,? or |[/或])§?(?:\([A-Z]\)|[A-Z](?![a-z]| [a-z]))/;

export interface LeadingLetter {
  letter: string;
  /** Nothing else is said. */
  isAlone: boolean;
  /** Another letter is offered in its place, as in "A or B". */
  isUndecided: boolean;
}

/** The letter that a text starts with, however it is marked up: `B`, `(b)`, `**B.** …`, `option B`. */
export function leadingLetter(text: string): LeadingLetter | null {
  const bare = stripMarkup(withoutMarkup(text.slice(0, 200)));
  const match = LEADING.exec(bare);
  if (!match) return null;
  const rest = bare.slice(match[0].length);
  const isUndecided = ALTERNATIVE.test(rest) || /^(?:, [A-Z])+,? or [A-Z]\b/.test(rest);
  return { letter: letterOf(match), isAlone: rest.length <= 1, isUndecided };
}

const AND = String.raw`(?:,? (?:and|&|y|et|und|dan|и) |[,;、和&] ?)`;
const ONLY_LETTERS = new RegExp(
  String.raw`^[([]?[a-z]\)?(?:(?:${AND}| )\(?[a-z]\)?)+\]?(?=$|\.| (?:are|because))`,
  'i',
);
const LABELLED_ITEM = new RegExp(String.raw`(?:^|${AND})\(?([A-Z])(?:\)|\. )`, 'g');

/** The letters of several options that are chosen together: "A, C", "AC", "A) helium and C) neon". */
export function listedLetters(text: string): string[] {
  const bare = stripMarkup(withoutMarkup(text.slice(0, 400)))
    .replaceAll('§', '')
    .replace(/^(?:both |options )/i, '');
  const run = /^[A-Z]{2,}$/.test(bare) ? bare.split('') : [];
  if (run.length > 0)
    return run.every((letter, at) => at === 0 || run[at - 1]! < letter) ? run : [];

  const list = ONLY_LETTERS.exec(bare)?.[0];
  if (list) return list.toUpperCase().match(/(?<![A-Z])[A-Z](?![A-Z])/g)!;
  const items = [...bare.matchAll(LABELLED_ITEM)];
  // "(B), and (A) is wrong" chooses one.
  const isList = items[0]?.index === 0 && !DENIAL.test(bare.slice(items[1]?.index).slice(0, 30));
  return isList ? items.map(letterOf) : [];
}

const NAMED = new RegExp(
  [
    String.raw`(?<![\w)/])\(([A-Z])\)`, // but not f(A)
    String.raw`§([A-Z])(?![A-Za-z])|([A-Z])选项`,
    String.raw`(?<=^|[a-z][,:]? )([A-Z])(?:\)|(?<=, .)\. )`,
    String.raw`(?:\b${anyOf('is be choose pick select with adalah es est ist')} |: |[是为])([A-Z])(?=$|[.:,。]| ")`,
    String.raw`(?<=^|, |so )([A-Z]) is (?:the )?(?:correct|best|right)`,
    String.raw`(?<=(?:§|\()[A-Z]\)?${AND})([A-Z])\b`,
  ].join('|'),
  'g',
);

const CLAUSE_END =
  /[,;] (?=but|not|so|however|which|while|whereas|sedangkan|tetapi)| (?=because|since|as |karena|porque)|[，；]/;

/** The letters that a sentence names as options, other than to deny them. */
export function lettersNamed(sentence: string): string[] {
  // A denial inside an option's quoted text is the option's own.
  return withoutMarkup(sentence.replace(/["“][^"“”]{8,}["”]/g, ''))
    .split(CLAUSE_END)
    .flatMap((clause) =>
      [...clause.matchAll(NAMED)].filter(({ 0: named, index }) => {
        const [before, after] = [clause.slice(0, index), clause.slice(index + named.length)];
        // A denial before "is" belongs to the question: "The one that is not prime is (C)".
        const isComplement = /\bis:? ?§?$/.test(before) || named.startsWith('is ');
        return !DENIAL.test(`${isComplement ? '' : before.slice(-30)} ${after.slice(0, 30)}`);
      }),
    )
    .map(letterOf);
}
