import { NoExactValue } from './budget';
import type { Factor, Term } from './polynomial';
import * as P from './polynomial';
import type { Rational } from './rational';
import * as Q from './rational';
import type { Value } from './value';
import * as V from './value';

export const imaginaryUnit = (): Value => V.fromFactors([['-1', Q.rational(1n, 2n)]]);

/** A sum in the exponent becomes a product of powers, so 2^{n+1} is 2 · 2^n. */
export function power(base: Value, exponent: Value): Value {
  if (!V.isPolynomial(exponent)) return V.symbol(`${nameOf(base)}^(${V.show(exponent)})`);
  return exponent.top
    .map((term) => (term.shape ? symbolicPower(base, term) : rationalPower(base, term.coefficient)))
    .reduce(V.multiply, V.ONE);
}

/** A product becomes a sum of logarithms, so ln 8 is 3 ln 2 and log₂ 8 is 3. */
export function naturalLog(value: Value): Value {
  const { positive, rest } = splitPositive(value);
  const logOf = (name: string): Value => (name === 'e' ? V.ONE : V.symbol(`Ln(${name})`));
  return positive
    .map(([name, exponent]) => V.multiply(V.constant(exponent), logOf(name)))
    .reduce(V.add, V.show(rest) === '1' ? V.ZERO : logOf(V.show(rest)));
}

function integerPower(base: Value, exponent: bigint): Value {
  const [term, ...others] = base.top;
  if (term && others.length === 0 && V.isPolynomial(base)) {
    return V.fromTerm(P.raiseTerm(term, exponent));
  }
  let result = V.ONE;
  for (let i = 0n; i < Q.abs(exponent); i++) result = V.multiply(result, base);
  return exponent < 0n ? V.divide(V.ONE, result) : result;
}

function rationalPower(base: Value, exponent: Rational): Value {
  const { n, d } = exponent;
  if (d === 1n || base.top.length === 0) return integerPower(base, n);
  const { positive, rest } = splitPositive(base);
  const root = (): Value => {
    if (V.show(rest) === '1') return V.ONE;
    if (V.show(rest) === '-1' && d % 2n === 1n) return integerPower(rest, n);
    if (V.show(rest) === '-1' && d === 2n) return integerPower(imaginaryUnit(), n);
    const fractional = V.fromFactors([[nameOf(rest), Q.rational(n % d, d)]]);
    return V.multiply(integerPower(rest, n / d), fractional);
  };
  return V.multiply(V.fromFactors(P.raiseFactors(positive, exponent)), root());
}

function symbolicPower(base: Value, { coefficient, shape }: Term): Value {
  const { positive, rest } = splitPositive(base);
  const factors = P.raiseFactors(positive, coefficient).map(([name, exponent]): Factor => [
    `${name}^(${shape})`,
    exponent,
  ]);
  if (V.show(rest) !== '1') {
    factors.push([`${nameOf(rest)}^((${shape})/${coefficient.d})`, Q.rational(coefficient.n)]);
  }
  return V.fromFactors(factors);
}

/**
 * Splits off the factors known to be positive. The laws of roots and logarithms hold only for
 * those: √(4x²) is 2√(x²), but not 2x.
 */
function splitPositive(value: Value): { positive: Factor[]; rest: Value } {
  const [first, ...others] = value.top;
  if (!first) throw new NoExactValue('zero has no factors');
  const primes = (n: bigint, exponent: bigint): Factor[] =>
    Q.factorise(Q.abs(n)).map((prime) => [`${prime}`, Q.rational(exponent)]);
  const positive = [
    ...primes(first.coefficient.n, 1n),
    ...primes(first.coefficient.d, -1n),
    ...first.factors.filter(([name]) => others.length === 0 && /^(?:\d+|e|Pi)$/.test(name)),
  ];
  return { positive, rest: V.divide(value, V.fromFactors(positive)) };
}

/** The name under which a value becomes a factor. A variable keeps its own, so √x · √x is x. */
function nameOf(value: Value): string {
  const shown = V.show(value);
  return /^[a-z]\w*$/i.test(shown) ? shown : `(${shown})`;
}
