import { rewrite, type Rule } from '../../text/rewrite';

/** Signs with several spellings. Relations and set signs become one character, easy to split at. */
const SIGNS: Rule[] = [
  [/\\le(?:q|qslant)?(?![a-z])|<=|[⩽≦]/g, '≤'],
  [/\\ge(?:q|qslant)?(?![a-z])|>=|[⩾≧]/g, '≥'],
  [/\\neq?(?![a-z])|\\not ?=|(?<= )!=/g, '≠'],
  [/\\lt(?![a-z])/g, '<'],
  [/\\gt(?![a-z])/g, '>'],
  [/\\approx(?![a-z])/g, '≈'],
  [/\\in(?![a-z])/g, '∈'],
  [/\\cup(?![a-z])/g, '∪'],
  [/\\(?:setminus|backslash)|(?<=[ℝ)\]}]) ?-(?= ?\\\{)/g, '∖'],
  [/\\forall ?/g, '∀'],
  [/\\pm(?![a-z])|\+\/-/g, '±'],
  [/\\infty|\binfinity\b/gi, '∞'],
  [/\\(?:emptyset|varnothing)|\\\{ ?\\\}/g, '∅'],
  [/\\mathbb ?(?:\{R\}|R)/g, 'ℝ'],
  [/\\langle|⟨/g, '('],
  [/\\rangle|⟩/g, ')'],
  [/\\(?:mid|[lr]?vert)(?![a-z])/g, '|'],
  [/\\[lc]?dots|…/g, '...'],
  [/\^ ?(?:\\circ|\{ ?\\circ ?\})|\\degree|º/g, '°'],
  [/\\%| ?\bper ?cent\b/g, '%'],
  [/\\(?:lor|vee)(?![a-z])|或者?/g, ' or '],
  [/\\(?:land|wedge)(?![a-z])|(?<=\d)和/g, ' and '],
  [/、/g, ','],
  [/π|(?<![\\a-z])pi(?![a-z])/g, '\\pi '],
  [/×/g, '\\times '],
  [/[·⋅∙]/g, '\\cdot '],
  [/÷/g, '\\div '],
  [/⁄/g, '/'],
];

const FONTS =
  /\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it|sf)|mbox|operatorname|boldsymbol|boxed) ?\{((?:[^{}]|\{[^{}]*\})*)\}/g;

/** What only changes the look. `\\` is matched first so that a row break is never cut in two. */
const LAYOUT: Rule[] = [
  [/(?<=\d)(?:\{,\}|, ?\\! ?|\\,|\\ )(?=\d{3}(?!\d))/g, ''],
  [/(?<=\d)\{,\}(?=\d)/g, '.'],
  [/(\\\\)|\\[,;:! ()[\]]|\\q?quad|(?<!^)~/g, (_, rowBreak) => (rowBreak ? rowBreak : ' ')],
  [/\\?\$|\\(?:left|right|[bB]igg?[lr]?)(?![a-z])\.?|\\(?:display|text)style/g, ''],
  [/\\[dtc](frac|binom)/g, '\\$1'],
  [FONTS, ' $1 '],
  [FONTS, ' $1 '],
];

const raised = (digits: string): string => digits.normalize('NFKC').replace('−', '-');

/** Exponents, indices and fractions, each with its braces. */
const ARGUMENTS: Rule[] = [
  [/<(su[bp])>(.*?)<\/\1>/g, (_, tag, inner) => `${tag === 'sup' ? '^' : '_'}{${inner}}`],
  [/[⁻⁺]?[⁰¹²³⁴-⁹ⁿ]+/g, (digits) => `^{${raised(digits)}}`],
  [/[₀-₉]+/g, (digits) => `_{${raised(digits)}}`],
  [/[¼-¾⅐-⅞]/g, (sign) => `\\frac{${sign.normalize('NFKC').replace('⁄', '}{')}}`],
  [/(?<=[\w)])\*\*(?=[\w(-])|(?<=[\w)]) \*\* /g, '^'],
  [/ ?\^ ?(-?\d+(?:\.\d+)?|-[a-z])/g, '^{$1}'],
  [/ ?_(\d+)/g, '_{$1}'],
  [/\\frac ?(\w) ?(\w)/g, '\\frac{$1}{$2}'],
  [/\\frac ?(\w) ?\{/g, '\\frac{$1}{'],
];

const MATRIX =
  /\\begin\{([pb]?matrix)\}(.*?)\\end\{\1\}|[([] ?\\begin\{array\}\{\w*\}(.*?)\\end\{array\} ?[)\]]/g;

/** A matrix as nested lists. A single column is the same vector as a tuple. */
function matrixAsLists(_: string, _name?: string, matrix?: string, array?: string): string {
  const rows = (matrix ?? array ?? '').split('\\\\').filter((row) => row.trim());
  if (!rows.some((row) => row.includes('&'))) return `(${rows.join(', ')})`;
  return `[${rows.map((row) => `[${row.replaceAll('&', ', ')}]`).join(', ')}]`;
}

/** Western and Indian grouping. Brackets are matched to skip them: (1,100) is a pair. */
const THOUSANDS =
  /([([].*[)\]]|\\\{.*\\\})|(?<![\d.]|\d[, ])[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?: \d{3})+)(?!,?\d)/g;

const NUMBERS: Rule[] = [
  [THOUSANDS, (number, brackets) => (brackets ? brackets : number.replace(/[, ]/g, ''))],
  [/^(?:the )?(\d+) ?(?:st|nd|rd|th)(?: (?:day|term|place|row|floor|position))?$/i, '$1'],
  [/(?<=\d) ?([ap])\.?m\.?$/i, (_, half) => ` ${half.toLowerCase()}m`],
  [/^([€£¥₹]) ?(.+)/, '$2 $1'],
  // A parameter, as in kπ, is taken to be an integer.
  [
    /(?<=[kmn].*),? (?:(?:for|where|with) )?(?:(?:any|some) integer [kmn]|[kmn] ?∈ ?(?:\\mathbb ?\{Z\}|ℤ|Z))$/,
    '',
  ],
  // The question already says where a formula is to hold.
  [
    /,? for (?:all|every) (?:(?:positive|natural|real|integers?|numbers?) )*[a-z](?: ?∈ ?(?:ℝ|\\mathbb\{.\}))?$/,
    '',
  ],
];

/**
 * LaTeX that went through a JSON or Python string with its backslashes escaped once too few or too
 * many times: `\frac` arrives as a form feed and "rac", or as `\\frac`.
 */
const ESCAPING: Rule[] = [
  [/\f(?=rac)/g, '\\f'],
  [/\t(?=ext|imes|heta|an)/g, '\\t'],
  [/[\b](?=oxed|egin|inom|eta)/g, '\\b'],
  [/\r(?=ight)/g, '\\r'],
  [/^(?![^]*(?<!\\)\\begin)[^]*$/, (text) => text.replace(/\\\\(?=[a-z]{2}|[{}])/g, '\\')],
];

export const repairEscapes = (text: string): string => rewrite(text, ESCAPING);

/** One spelling for the many ways in which LaTeX, Unicode and plain text write the same thing. */
export function standardNotation(text: string): string {
  const flat = tidy(rewrite(text, LAYOUT));
  const spelled = tidy(rewrite(flat, [...SIGNS, ...ARGUMENTS, [MATRIX, matrixAsLists]]));
  return rewrite(spelled, NUMBERS);
}

const tidy = (text: string): string => text.replace(/ {2,}/g, ' ').trim();
