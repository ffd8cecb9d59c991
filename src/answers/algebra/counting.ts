import * as Q from './rational';
import type { Value } from './value';
import * as V from './value';

function asCount(x: Value): bigint | null {
  const number = V.asRational(x);
  return number?.d === 1n && number.n >= 0n ? number.n : null;
}

export function factorial(x: Value): Value {
  const count = asCount(x);
  if (count === null) return symbolicFactorial(x);
  let result = Q.rational(1n);
  for (let k = 2n; k <= count; k++) result = Q.rational(result.n * k);
  return V.constant(result);
}

/** (n + 1)! is (n + 1) · n!, so factorials that differ by a whole number share a factor. */
function symbolicFactorial(x: Value): Value {
  const constant = x.top.find(({ shape }) => shape === '')?.coefficient;
  const offset = constant && V.isPolynomial(x) && !V.asRational(x) ? Q.floor(constant) : 0n;
  const base = V.subtract(x, V.integer(offset));
  let result = V.call('Factorial', base);
  for (let k = 1n; k <= offset; k++) result = V.multiply(result, V.add(base, V.integer(k)));
  for (let k = 0n; k > offset; k--) result = V.divide(result, V.add(base, V.integer(k)));
  return result;
}

export function binomial(n: Value, k: Value): Value {
  const count = asCount(k);
  if (count === null) {
    return V.divide(factorial(n), V.multiply(factorial(k), factorial(V.subtract(n, k))));
  }
  let falling = V.ONE;
  for (let i = 0n; i < count; i++) falling = V.multiply(falling, V.subtract(n, V.integer(i)));
  return V.divide(falling, factorial(k));
}
