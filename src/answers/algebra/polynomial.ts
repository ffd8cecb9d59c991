import { spend } from './budget';
import type { Rational } from './rational';
import * as Q from './rational';

/**
 * A name and its exponent. The name is a variable, anything opaque such as `Sin(x)`, or a number
 * under a root: √2 is `2` to the 1/2, and the imaginary unit is `-1` to the 1/2.
 */
export type Factor = readonly [name: string, exponent: Rational];

export interface Term {
  readonly coefficient: Rational;
  /** Sorted by name, each name once. */
  readonly factors: readonly Factor[];
  /** The factors as text. Like terms have the same shape. */
  readonly shape: string;
}

/** Sorted by shape, each shape once, no coefficient zero: equal polynomials look the same. */
export type Polynomial = readonly Term[];

export const isNumeral = (name: string): boolean => /^-?\d+$/.test(name);

const byText = (a: string, b: string): number => (a < b ? -1 : 1);

const showFactor = ([name, exponent]: Factor): string =>
  Q.show(exponent) === '1' ? name : `${name}^${Q.show(exponent)}`;

export function term(coefficient: Rational, factors: readonly Factor[] = []): Term {
  const exponents = new Map<string, Rational>();
  for (const [name, exponent] of factors) {
    const earlier = exponents.get(name);
    exponents.set(name, earlier ? Q.add(earlier, exponent) : exponent);
  }
  for (const [name, exponent] of exponents) {
    if (!isNumeral(name)) continue;
    // Whole powers leave the root, which turns √8 into 2√2, 1/√2 into √2/2 and i² into -1.
    const whole = Q.floor(exponent);
    coefficient = Q.multiply(coefficient, Q.raise(Q.rational(BigInt(name)), whole));
    exponents.set(name, Q.add(exponent, Q.rational(-whole)));
  }
  const kept = [...exponents].filter(([, { n }]) => n !== 0n).sort(([a], [b]) => byText(a, b));
  const shape = kept.map(showFactor).join('*');
  spend(10 + 5 * factors.length + shape.length / 4);
  return { coefficient, factors: kept, shape };
}

export function sum(terms: readonly Term[]): Polynomial {
  spend(terms.length);
  const byShape = new Map<string, Term>();
  for (const next of terms) {
    const like = byShape.get(next.shape);
    const coefficient = like ? Q.add(like.coefficient, next.coefficient) : next.coefficient;
    byShape.set(next.shape, { ...next, coefficient });
  }
  return [...byShape.values()]
    .filter(({ coefficient }) => coefficient.n !== 0n)
    .sort((a, b) => byText(a.shape, b.shape));
}

export function product(left: Polynomial, right: Polynomial): Polynomial {
  const times = (a: Term, b: Term): Term =>
    term(Q.multiply(a.coefficient, b.coefficient), [...a.factors, ...b.factors]);
  return sum(left.flatMap((a) => right.map((b) => times(a, b))));
}

export const raiseFactors = (factors: readonly Factor[], power: Rational): Factor[] =>
  factors.map(([name, exponent]) => [name, Q.multiply(exponent, power)]);

export const raiseTerm = ({ coefficient, factors }: Term, power: bigint): Term =>
  term(Q.raise(coefficient, power), raiseFactors(factors, Q.rational(power)));

export const exponentOf = (name: string, { factors }: Term): Rational =>
  factors.find(([other]) => other === name)?.[1] ?? { n: 0n, d: 1n };

export const namesIn = (polynomial: Polynomial): string[] => [
  ...new Set(polynomial.flatMap(({ factors }) => factors.map(([name]) => name))),
];

export function show(polynomial: Polynomial): string {
  const showTerm = ({ coefficient, shape }: Term): string =>
    shape ? `${Q.show(coefficient)}*${shape}`.replace(/^1\*/, '') : Q.show(coefficient);
  return polynomial.map(showTerm).join('+') || '0';
}
