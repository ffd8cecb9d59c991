import { outline } from '../../text/brackets';
import { anyOf, rewrite, type Rule } from '../../text/rewrite';
import { attempt, NoExactValue } from '../algebra/budget';
import { power } from '../algebra/powers';
import { fromDecimal } from '../algebra/rational';
import type { Value } from '../algebra/value';
import * as V from '../algebra/value';
import { expressionValue } from './expression';
import { scaleOf, unitSymbol } from './units';

const NUMBER_WORDS = `zero one two three four five six seven eight nine ten eleven twelve thirteen
  fourteen fifteen sixteen seventeen eighteen nineteen twenty`.split(/\s+/);

const SPELLINGS: Rule[] = [
  [
    new RegExp(`^${anyOf(NUMBER_WORDS.join(' '))}$`, 'i'),
    (word) => String(NUMBER_WORDS.indexOf(word.toLowerCase())),
  ],
  [/\b(?:square|sq\.?) (\p{L}+)/gu, '$1^{2}'],
  [/\bcubic (\p{L}+)/gu, '$1^{3}'],
  [/(?<=\p{L}) squared$/gu, '^{2}'],
  [/(?<![a-z])mph$/, 'mi/h'],
  [/ per /g, '/'],
  [/℃/g, '°C'],
  [/℉/g, '°F'],
];

const UNIT = String.raw`([\p{L}%€£¥₹¢]+)(?:\^\{(-?\d)\})?`;
const TRAILING_UNITS = new RegExp(String.raw`(?<=[\d}) ])${UNIT}(?:(?: ?/ ?| )${UNIT})*$`, 'u');
const EACH_UNIT = new RegExp(`(/ ?)?${UNIT}`, 'gu');

/** The exact value of an expression and the units after it, or null if it has none. */
export function quantityValue(text: string): Value | null {
  if (!text) return null;
  // A degree sign only matters to a trigonometric function: 90° is 90, but sin 90° is not sin 90.
  const bare = /sin|cos|tan|cot|sec\b|csc/.test(text) ? text : text.replace(/ ?°/g, ' ');
  return attempt(() => withUnits(rewrite(bare, SPELLINGS).trim()));
}

/** The amount before a unit or a percent sign. Null when the text ends in neither. */
export function withoutUnit(text: string): string | null {
  const spelled = rewrite(text.replace('°', ' '), SPELLINGS);
  const trailing = TRAILING_UNITS.exec(spelled);
  // A letter that touches its number, as in 5m, may be a variable.
  if (!trailing || /[\d})][a-z](?:\^\{\d\})?$/i.test(spelled)) return null;
  const words = [...trailing[0].matchAll(EACH_UNIT)].map(([, , word]) => word!);
  const isUnit = words.every((word) => word === '%' || unitSymbol(word));
  return isUnit ? spelled.slice(0, trailing.index).trim() : null;
}

/** Units are factors like any variable, and are never converted: 5 cm is neither 5 nor 0.05 m. */
function withUnits(text: string): Value {
  const trailing = TRAILING_UNITS.exec(text);
  // Single letters go to the parser, where the m of "5 m" is the same symbol as "meters".
  const unit = trailing && /[^\w\s/^{}-]|[a-z]{2}/i.test(trailing[0]) && unitValue(trailing[0]);
  if (!unit) return expressionValue(text);

  const amount = text.slice(0, trailing.index).trim();
  const scalesOneTerm = V.asRational(unit) && V.show(unit) !== '1' && /.[+-]/.test(outline(amount));
  if (scalesOneTerm) throw new NoExactValue('1 + 5% is not 6%');
  return V.multiply(expressionValue(amount), unit);
}

function unitValue(text: string): Value | null {
  let value = V.ONE;
  for (const [, per, word = '', exponent = '1'] of text.matchAll(EACH_UNIT)) {
    const unit = wordValue(word);
    if (!unit) return null;
    value = (per ? V.divide : V.multiply)(value, power(unit, V.integer(BigInt(exponent))));
  }
  return value;
}

function wordValue(word: string): Value | null {
  const scale = scaleOf(word);
  if (scale) return V.constant(fromDecimal(scale));
  const symbol = unitSymbol(word);
  return symbol ? V.symbol(symbol) : null;
}
