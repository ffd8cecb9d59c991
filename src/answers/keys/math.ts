import { nestingOf, splitOutside } from '../../text/brackets';
import { stripMarkup } from '../../text/markup';
import { proseOf } from '../../text/spans';
import { attempt, spend, startAnswer } from '../algebra/budget';
import { fromDecimal, rational, show } from '../algebra/rational';
import type { Comparison } from '../question/rules';
import { onlyKey, type Forms } from './forms';
import { readList } from './lists';
import { repairEscapes, standardNotation } from './notation';
import { splitQualifier } from './qualifiers';
import { withoutUnit } from './quantity';
import { plainText } from './text';

const MAX_LENGTH = 600;
const MAX_NESTING = 8;

/** What the patterns that take an answer apart cost, before any arithmetic. */
const STEPS_TO_READ = 100;
const STEPS_PER_CHARACTER = 10;

const INTEGER = /^(?:-?[1-9]\d*|0)$/;
const DECIMAL = /^-?\d{1,20}\.\d{1,20}$/;
const SLASHED = /^([1-9]\d{0,3})\/([1-9]\d{0,3})(?= \p{L}|$)/u;
/** "(C) 42", where the question held its own options. A second letter would make it two choices. */
const CHOSEN_OPTION = /^\(?([A-Z])\) (?!.*\b[A-Z]\))(?!or |and )\S/;
/** Three digits after the comma could be thousands, so those are left alone. */
const DECIMAL_COMMA = /(?<![\d,.([{])(\d{1,3}(?:\.\d{3})+|\d+),(\d{1,2}|\d{4,})(?![\d,)\]}])/g;

/** The forms of a mathematical answer. What cannot be evaluated is compared as it is written. */
export function mathForms(answer: string, comparison: Comparison = {}): Forms {
  if (INTEGER.test(answer)) return onlyKey(answer);
  startAnswer();
  return attempt(() => evaluated(answer, comparison)) ?? onlyKey(JSON.stringify(answer.trim()));
}

function evaluated(answer: string, comparison: Comparison): Forms | null {
  if (DECIMAL.test(answer)) return onlyKey(show(fromDecimal(answer)));
  if (answer.length > MAX_LENGTH || nestingOf(answer) > MAX_NESTING) return null;
  spend(STEPS_TO_READ + STEPS_PER_CHARACTER * answer.length);

  const plain = stripMarkup(plainText(repairEscapes(answer)));
  const dotted = comparison.decimalComma ? plain.replace(DECIMAL_COMMA, withPoint) : plain;
  const standard = stripMarkup(standardNotation(dotted)) || plain;
  const text = CHOSEN_OPTION.exec(standard)?.[1] ?? standard;

  // Dollars and degrees take no part in the arithmetic, so they are added to the key after it.
  const marks = (hasDollars(plain) ? ' $' : '') + (hasDegrees(text) ? ' °' : '');
  const readings = withLessAndLess(text).map((form) => readList(form, comparison));
  const [key, ...shorter] = new Set(
    readings
      .flatMap(({ key, unnamed }) => (unnamed === undefined ? [key] : [key, unnamed]))
      .flatMap((form) => [form + marks, form]),
  );
  const { inOrder, asSet } = readings[0]!;
  // 120/80 and 150/100 may be two readings, scores or dates, though either may be short for 3/2.
  const [pair, top, bottom] = SLASHED.exec(text) ?? [];
  if (pair && rational(BigInt(top!), BigInt(bottom!)).d !== BigInt(bottom!))
    return { key: `${pair} for ${key!}`, shorter: [key!, ...shorter], aliases: [] };
  return {
    key: key!,
    shorter: asSet === undefined ? shorter : [...shorter, asSet + marks],
    aliases: inOrder === undefined ? [] : [inOrder + marks],
    counted: splitQualifier(text)?.qualifier,
  };
}

const withPoint = (_: string, whole: string, fraction: string): string =>
  `${whole.replaceAll('.', '')}.${fraction}`;

const hasDollars = (text: string): boolean =>
  /\\\$|\b(?:dollars?|usd)\b/i.test(text) || /\$ ?\d|\d ?\$/.test(proseOf(text));

/** Not those of a temperature, whose unit says it all, nor those that a sine is taken of. */
const hasDegrees = (text: string): boolean =>
  /(?:°|\bdeg(?:rees?)?\b|度)(?! ?(?:[CF]\b|celsius|fahrenheit))/i.test(text) &&
  !/sin|cos|tan|cot|sec\b|csc/.test(text);

/** The text, then with each entry's qualifier cut to one word, then to none, then without units too. */
function withLessAndLess(text: string): string[] {
  const { parts, separators } = splitOutside(text, /,? (?:and|or) |[,;]/g);
  const joined = (entries: string[]): string =>
    entries.reduce(
      (list, entry, at) => `${list}${separators[at - 1]!.replace(/^\w/, ' $&')} ${entry}`,
    );
  const splits = parts.map(splitQualifier);
  const nouns = splits.map((split, at) =>
    split?.qualifier.includes(' ')
      ? `${split.amount} ${split.qualifier.split(' ')[0]!}`
      : parts[at]!,
  );
  const amounts = splits.map((split, at) => split?.amount ?? parts[at]!);
  const numbers = amounts.map((amount) => withoutUnit(amount) ?? amount);
  const changed = (entries: string[], from: string[]): string[] =>
    entries.some((entry, at) => entry !== from[at]) ? [joined(entries)] : [];
  return [text, ...changed(nouns, parts), ...changed(amounts, parts), ...changed(numbers, amounts)];
}
