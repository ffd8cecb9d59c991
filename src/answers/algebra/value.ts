import { NoExactValue } from './budget';
import type { Factor, Polynomial, Term } from './polynomial';
import * as P from './polynomial';
import type { Rational } from './rational';
import * as Q from './rational';

/**
 * The exact value of an expression: a quotient of polynomials in a standard form. Equal forms are
 * equal values. The converse can fail (no common polynomial factor is cancelled), which costs a
 * missed merge and never a wrong one.
 */
export interface Value {
  readonly top: Polynomial;
  readonly bottom: Polynomial;
}

const UNITY: Rational = { n: 1n, d: 1n };
const UNIT: Polynomial = [{ coefficient: UNITY, factors: [], shape: '' }];

export const ZERO: Value = { top: [], bottom: UNIT };
export const ONE: Value = { top: UNIT, bottom: UNIT };

export const fromTerm = (term: Term): Value => ({ top: P.sum([term]), bottom: UNIT });
export const fromFactors = (factors: readonly Factor[]): Value => fromTerm(P.term(UNITY, factors));
export const constant = (number: Rational): Value => fromTerm(P.term(number));
export const integer = (n: bigint): Value => constant(Q.rational(n));
export const symbol = (name: string): Value => fromFactors([[name, UNITY]]);

/** A function that is not worked out: two calls are equal when their arguments are. */
export const call = (name: string, ...args: Value[]): Value =>
  symbol(`${name}(${args.map(show).join(',')})`);

export const isPolynomial = ({ bottom }: Value): boolean => bottom.length === 1;

export function asRational(value: Value): Rational | null {
  if (!isPolynomial(value) || value.top.some(({ shape }) => shape !== '')) return null;
  return value.top[0]?.coefficient ?? Q.rational(0n);
}

export const show = (value: Value): string =>
  isPolynomial(value) ? P.show(value.top) : `(${P.show(value.top)})/(${P.show(value.bottom)})`;

export const negate = ({ top, bottom }: Value): Value => ({
  top: top.map((term) => ({ ...term, coefficient: Q.negate(term.coefficient) })),
  bottom,
});

export function add(a: Value, b: Value): Value {
  if (P.show(a.bottom) === P.show(b.bottom)) {
    return quotient(P.sum([...a.top, ...b.top]), a.bottom);
  }
  const top = P.sum([...P.product(a.top, b.bottom), ...P.product(b.top, a.bottom)]);
  return quotient(top, P.product(a.bottom, b.bottom));
}

export const subtract = (a: Value, b: Value): Value => add(a, negate(b));

export const multiply = (a: Value, b: Value): Value =>
  quotient(P.product(a.top, b.top), P.product(a.bottom, b.bottom));

export const divide = (a: Value, b: Value): Value =>
  quotient(P.product(a.top, b.bottom), P.product(a.bottom, b.top));

/** Brings a quotient to its standard form, in which a bottom of one term is always 1. */
function quotient(top: Polynomial, bottom: Polynomial): Value {
  if (bottom.length === 0) throw new NoExactValue('division by zero');
  if (top.length === 0) return ZERO;
  if (P.show(bottom) === '1') return { top, bottom };

  const expandBy = (factor: Polynomial): void => {
    [top, bottom] = [P.product(top, factor), P.product(bottom, factor)];
  };
  expandBy([P.raiseTerm(commonFactor(bottom), -1n)]);
  for (const root of P.namesIn(bottom).filter(P.isNumeral)) expandBy(conjugate(bottom, root));
  if (!bottom[0]) throw new NoExactValue('division by zero');
  expandBy([P.term(Q.raise(bottom[0].coefficient, -1n))]);

  const ratio = P.term(top[0]!.coefficient);
  return P.show(P.product(bottom, [ratio])) === P.show(top) ? fromTerm(ratio) : { top, bottom };
}

function commonFactor(polynomial: Polynomial): Term {
  const least = (name: string): Rational =>
    polynomial.map((term) => P.exponentOf(name, term)).reduce((a, b) => (Q.isLess(a, b) ? a : b));
  return P.term(
    UNITY,
    P.namesIn(polynomial).map((name) => [name, least(name)]),
  );
}

/** What a polynomial is multiplied by to clear it of a square root: 1 - √2 for 1 + √2. */
function conjugate(polynomial: Polynomial, root: string): Polynomial {
  const hasRoot = (term: Term): boolean => P.exponentOf(root, term).d === 2n;
  if (!polynomial.some(hasRoot)) return UNIT;
  return polynomial.map((term) =>
    hasRoot(term) ? { ...term, coefficient: Q.negate(term.coefficient) } : term,
  );
}
