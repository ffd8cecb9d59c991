import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { plainText } from '../keys/text';

const OPTION = anyOf(
  '[Oo]ption [Cc]hoice [Ll]etter [Aa]nswer [Oo]pción [Oo]pção [Aa]lternativa [Вв]ариант 选项',
);
const DRESS = /\\(?:text|math|box)[a-z]*|\\[()[\]]|[*_`${}"]/g;

const undressed = (text: string): string => plainText(text.replace(DRESS, ''));
const letterOf = (match: RegExpExecArray): string => match.slice(1).find(Boolean)!.toUpperCase();

/** Before another word, "A" and "I" are words and "B cells" is a name, unless a reason follows. */
const LEADING = new RegExp(
  `^(?:(?:the |la )?${OPTION}:? ?)?` +
    `(?:${[
      String.raw`[([] ?([A-Za-z]) ?(?=$|[)\],])[)\]]?`,
      String.raw`([A-Za-z])(?=$|[):。]|[.,;!](?: |$)| [-(])`,
      String.raw`([A-Z])(?= ${anyOf('because since as is and or which')} |[/,&][A-Z]|[\u3000-\uD7FF])`,
    ].join('|')})|^${OPTION} ([A-Z])\\b`,
);
const FOLLOWING =
  /^[).]?(?:,? (?:and|or|&) |, ?|[/&、和或])(?:option )?(?:\([A-Z]\)|[A-Z](?:$|[).,;/、。]| (?:and|or|are) ))/;

export interface LeadingLetter {
  letter: string;
  /** Nothing else is said. */
  isAlone: boolean;
  /** Another letter follows, as in "A or B". */
  hasRival: boolean;
}

/** The letter that a text starts with, in any usual dress: `B`, `(b)`, `**B.** …`, `option B`. */
export function leadingLetter(text: string): LeadingLetter | null {
  const bare = stripMarkup(undressed(text.slice(0, 200)));
  const match = LEADING.exec(bare);
  if (!match) return null;
  const rest = bare.slice(match[0].length);
  return { letter: letterOf(match), isAlone: rest.length <= 1, hasRival: FOLLOWING.test(rest) };
}

const NAMED = new RegExp(
  [
    String.raw`(?<![\w)/])\(([A-Z])\)`, // but not f(A)
    String.raw`${OPTION} ([A-Z])\b`,
    String.raw`(?<=^|[a-z][,:]? )([A-Z])\)`,
    String.raw`(?:\b${anyOf('is be choose pick select with')}|:) ([A-Z])(?=$|[.:])`,
    String.raw`(?<=^|, |so )([A-Z]) is (?:the )?(?:correct|best|right)`,
  ].join('|'),
  'g',
);

export const DENIAL = new RegExp(
  String.raw`\b${anyOf("not no none neither nor cannot never \\w{2,6}n't incorrect wrong false eliminate\\w* rul\\w+~out except")}\b`,
  'i',
);
const CLAUSE_END = /[,;] (?=but|not|so|however|which)| (?=because|since|as )/;

/** The letters that a sentence names as options, other than to deny them. */
export function lettersNamed(sentence: string): string[] {
  return undressed(sentence)
    .split(CLAUSE_END)
    .flatMap((clause) =>
      [...clause.matchAll(NAMED)].filter(({ 0: named, index }) => {
        const [before, after] = [clause.slice(0, index), clause.slice(index + named.length)];
        // A denial before "is" belongs to the question: "The one that is not prime is (C)".
        const nearby = (/\bis:? ?$/.test(before) ? '' : before.slice(-30)) + after.slice(0, 20);
        return !DENIAL.test(nearby);
      }),
    )
    .map(letterOf);
}

/** Lines that start with an option's label. Lower case labels the parts of a question. */
export const LABELLED_LINE = /^[-*( ]{0,5}[A-Z][.)]/gm;
