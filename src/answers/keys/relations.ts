import { splitOutside } from '../../text/brackets';
import { attempt } from '../algebra/budget';
import { namesIn } from '../algebra/polynomial';
import * as Q from '../algebra/rational';
import type { Value } from '../algebra/value';
import * as V from '../algebra/value';
import { REAL_LINE, withoutPoints } from './intervals';
import { objectKey } from './objects';
import { quantityValue } from './quantity';
import { tupleKey } from './shapes';
import { isWrittenKey } from './text';

/** One entry of an answer, such as `4`, `x = 4`, `x > 4` or `x² + y² = 4`. */
export interface Entry {
  key: string;
  /** What the entry gives a value or a range to. It is not in `key` yet. */
  label?: string;
  /** True when it only narrows its label down, so that "and" and "or" mean different things. */
  isCondition?: boolean;
}

const NAME = String.raw`(?:\\[a-zA-Z]+|\p{L})(?: ?_ ?(?:\w|\{[^{}]*\}))?`;
const CALL = String.raw`${NAME}(?:\^\{-1\}|')?(?: ?\([^()]*\))?`;
const VARIABLE = new RegExp(String.raw`^(?!\\pi$)${NAME}$`, 'u');
const LABEL = new RegExp(
  [
    `^${CALL}$`, // x, a_n, f(x)
    String.raw`^\( ?${CALL}(?: ?, ?${CALL})+ ?\)$`, // (x, y)
    String.raw`^(?:m? ?\\angle )?[A-Z]{1,4}$`, // AB, ∠ABC
    String.raw`^\p{L}{4}[\p{L} ]*$`, // total cost
  ].join('|'),
  'u',
);
const APPLIED_FUNCTION = /^\\(?:sin|cos|tan|cot|sec|csc|l[no]|sqrt)/;

const isLabel = (text: string): boolean => LABEL.test(text) && !APPLIED_FUNCTION.test(text);

/** The argument's name is arbitrary in a function's definition: f(t) = 2t is f(x) = 2x. */
function overX(text: string): string {
  const argument = /^\(? ?[fgh] ?\(([a-z])\)(?:,[^=x]+)? ?=[^x]+$/.exec(text)?.[1];
  if (!argument) return text;
  return text.replace(/\\[a-z]+|[a-z]+/gi, (name) => (name === argument ? 'x' : name));
}

export function readEntry(text: string): Entry {
  const { parts: sides, separators } = splitOutside(overX(text), /[=≈<>≤≥≠∈]/g);
  const signs = separators.join('');
  if (!signs) return { key: objectKey(text) };

  let entry: Entry | null = null;
  if (/^[=≈]+$/.test(signs)) entry = equality(sides, signs);
  if (/^[<≤]+$/.test(signs)) entry = inequality(sides, signs);
  if (/^[>≥]+$/.test(signs)) entry = inequality(sides.toReversed(), reversed(separators));
  if (VARIABLE.test(sides[0]!)) entry ??= membership(sides[0]!, signs, sides[1]!);
  return entry ?? asWritten(sides, signs);
}

const reversed = (signs: string[]): string =>
  signs.toReversed().join('').replaceAll('>', '<').replaceAll('≥', '≤');

function equality(sides: string[], signs: string): Entry | null {
  const [first = '', second = ''] = sides;
  if (isLabel(first) && !mentions(second, first)) {
    const key = restatedKey(sides.slice(1), signs.slice(1));
    return key === null ? null : { key, label: first };
  }
  if (signs === '=' && VARIABLE.test(second) && !mentions(first, second)) {
    return { key: objectKey(first), label: second };
  }
  const key = restatedKey(sides, signs);
  if (key !== null) return { key };
  return signs === '=' ? comparison(first, signs, second) : null;
}

const mentions = (side: string, label: string): boolean =>
  (label.length === 1 ? side.replace(/\\[a-z]+|[a-z]{4,}/gi, '') : side).includes(label);

/** The key of a value that is said again in other forms: 1/2 = 0.5, or √2 ≈ 1.41. */
function restatedKey(sides: string[], signs: string): string | null {
  const exact = signs.endsWith('≈') ? sides.slice(0, -1) : sides;
  const [key, ...others] = new Set(exact.map(objectKey));
  return others.length === 0 ? key! : null;
}

/** Bounds on one variable are the interval they describe. The sides are in rising order. */
function inequality(sides: string[], signs: string): Entry {
  const [first = '', second = '', third = ''] = sides;
  if (signs.length > 2) return asWritten(sides, signs);
  if (signs.length === 2) return interval(first, second, third, signs) ?? asWritten(sides, signs);
  return (
    interval('-∞', first, second, `<${signs}`) ??
    interval(first, second, '∞', `${signs}<`) ??
    comparison(first, signs, second) ??
    asWritten(sides, signs)
  );
}

function interval(low: string, label: string, high: string, signs: string): Entry | null {
  // In a < b there is no telling which is the unknown.
  const isBound = (side: string): boolean => !VARIABLE.test(side) && !mentions(side, label);
  if (!VARIABLE.test(label) || !isBound(low) || !isBound(high)) return null;
  const bounds = [low, high].map(objectKey);
  if (bounds.some(isWrittenKey)) return null;
  const [open, close] = [signs.startsWith('<') ? '(' : '[', signs.endsWith('<') ? ')' : ']'];
  return { key: `${open}${bounds.join(',')}${close}`, label, isCondition: true };
}

const asWritten = (sides: string[], signs: string): Entry => ({
  key: `${signs}${tupleKey(sides.map(objectKey))}`,
  isCondition: true,
});

function membership(label: string, sign: string, side: string): Entry | null {
  if (sign !== '∈' && sign !== '≠') return null;
  const key = sign === '∈' ? objectKey(side) : withoutPoints(REAL_LINE, [objectKey(side)]);
  return key === null ? null : { key, label, isCondition: true };
}

/** Moves everything to one side and scales it, so that x + y = 1 is 2 - 2x = 2y. */
function comparison(left: string, sign: string, right: string): Entry | null {
  const [a, b] = [quantityValue(left), quantityValue(right)];
  return a && b && attempt(() => comparedWithZero(V.subtract(a, b), sign));
}

function comparedWithZero(difference: Value, sign: string): Entry | null {
  // With no unknown left, 1 < 2 would be 3 < 4.
  const leading = difference.top.findLast(({ shape }) => /[a-z]/i.test(shape));
  if (!leading) return null;
  const curve = sign === '=' && solvedForY(difference);
  if (curve) return { key: V.show(curve), label: 'y' };
  const { n, d } = leading.coefficient;
  const scale = V.constant(Q.rational(sign === '=' ? n : Q.abs(n), d));
  return { key: `${sign}(${V.show(V.divide(difference, scale))})`, isCondition: true };
}

/** The f(x) for which `zero = 0` says y = f(x), so that 2x - y + 1 = 0 is y = 2x + 1. */
function solvedForY(zero: Value): Value | null {
  const linear = zero.top.find(({ shape }) => shape === 'y');
  if (!linear || !V.isPolynomial(zero)) return null;
  const solved = V.subtract(V.symbol('y'), V.divide(zero, V.constant(linear.coefficient)));
  const names = namesIn(solved.top);
  return names.includes('x') && !names.some((name) => name.includes('y')) ? solved : null;
}
