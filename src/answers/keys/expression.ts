import { closerOf } from '../../text/brackets';
import { rewrite, type Rule } from '../../text/rewrite';
import { NoExactValue } from '../algebra/budget';
import { evaluate } from '../algebra/evaluate';
import { fromDecimal } from '../algebra/rational';
import { constant, divide, type Value } from '../algebra/value';
import { FUNCTIONS, parseExpression } from './parser';

/** Plain-text maths as LaTeX. */
const AS_LATEX: Rule[] = [
  [new RegExp(String.raw`(?<![\\a-z])(?:sqrt|${FUNCTIONS})(?![a-z])`, 'g'), '\\$&'],
  [/ !/g, '!'],
  [/\\log(\d+)(?= ?\()/g, '\\log_{$1}'],
  [/√/g, '\\sqrt '],
  [/∛/g, '\\sqrt[3]'],
  [/(\\sqrt(?:\[\w\])?) ?(\d+(?:\.\d+)?)/g, '$1{$2}'],
  [/:/g, '\\div '],
  [/°/g, '^{\\circ}'],
  [/(?<![\w.^_])(\d+)(?: ?\\frac ?\{ ?(\d+) ?\} ?\{ ?(\d+) ?\}| (\d+)\/(\d+))/g, mixedNumber],
  // In 2e-1 and 5e + 3 the e is Euler's number, though in 5e-3 it is an exponent.
  [/(?<=(?<![\d.])[2-4])e(?=[+-]1(?!\d))|(?<=\d) ?e(?= )/g, '\\cdot e'],
];

function mixedNumber(written: string, whole: string, ...groups: string[]): string {
  const [top, bottom] = groups.filter(Boolean);
  return Number(top) < Number(bottom) ? `(${whole}+\\frac{${top!}}{${bottom!}})` : written;
}

/** Text that the parser would accept, and read as something that its writer did not mean. */
const NOT_ARITHMETIC = [
  /(?<![\\a-z])[a-z]{4}/i, // a word
  /(?:^| )(?:all|and|any|but|for|if|is|mod|not|odd|of|the|to) /i, // a short word
  /^(?=.*[a-z]{2})[a-z -]+$/i, // only letters, whose anagrams would be equal products
  /^[a-z]'?(?: [a-z]['2]?)+$/i, // a sequence of letters or moves: R U F
  /^[\d.]+(?: ?- ?[\d.]+)+$/, // a range, a score or a date: 3-5
  /^\d+\/\d+\/\d+$/, // a date
  /^\d+(?: ?\\times ?\d+)+$/, // a size: 3 × 4 is not 4 × 3
  /\.\d*\./, // a version, or digits that go on: 0.33...
  /(?<![\w.])\d+ ?\\frac\{\d+\}\{\d+\}/, // 2\frac{3}{2}, a product or a badly mixed number
  /[\d.] [\d.]/, // two numbers
  /(?<![\d.])0(?:\d{3}|[a-z])/i, // 0011 or 0xF, though 042 is only a padded number
  /\/ ?[\d.]+ ?(?!\\(?:cdot|times|div|rfloor|rceil))[a-z\\(]/i, // 1/2x, which has two readings
  new RegExp(String.raw`\\${FUNCTIONS}(?:_\{\w+\})? ?[\w.]+ ?(?:[/*]|\\cdot|\\times|\\div)`), // ln 2/3, likewise
  /[A-D](?:\^\S+?)? ?(?:\\times|\\cdot)? ?[A-D]/, // matrices, which do not commute
  /[+-] ?[+]|--/, // code: i++
];

const DECIMAL = /^-?(?:[1-9]\d*|0)(?:\.\d+)?$/;

/** The commonest answer after a decimal, which is worth sparing the parser. */
const FRACTION = /^(?:\\frac\{([1-9]\d{0,9})\}\{([1-9]\d{0,9})\}|([1-9]\d{0,9})\/([1-9]\d{0,9}))$/;

/** The exact value of an expression in standard notation. Throws `NoExactValue` if it has none. */
export function expressionValue(text: string): Value {
  if (DECIMAL.test(text)) return constant(fromDecimal(text));

  const [, top, bottom] = FRACTION.exec(text)?.filter(Boolean) ?? [];
  if (top) return divide(constant(fromDecimal(top)), constant(fromDecimal(bottom!)));

  const latex = bracedArguments(rewrite(text, AS_LATEX));
  const isArithmetic = !NOT_ARITHMETIC.some((pattern) => pattern.test(latex));
  if (!isArithmetic) throw new NoExactValue('not arithmetic');
  return evaluate(parseExpression(latex));
}

/** `\sqrt(…)` and `^(…)` with the braces that LaTeX needs. */
function bracedArguments(text: string): string {
  const characters = text.split('');
  for (const match of text.matchAll(/(?:\\sqrt(?:\[\w\])?|\^) ?\(/g)) {
    const open = match.index + match[0].length - 1;
    const close = closerOf(text, open);
    if (close >= 0) [characters[open], characters[close]] = ['{', '}'];
  }
  return characters.join('');
}
