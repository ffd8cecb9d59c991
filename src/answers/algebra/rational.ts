import { NoExactValue, spend } from './budget';

/** In lowest terms, with a positive denominator. */
export interface Rational {
  readonly n: bigint;
  readonly d: bigint;
}

/** About 2,400 digits: room for the 2^{2025} of a competition problem. */
const MAX_BITS = 8192n;
const LARGEST = 1n << MAX_BITS;
const LARGE = 1n << 128n;
const LARGEST_TRIAL_DIVISOR = 2000n;

export const abs = (n: bigint): bigint => (n < 0n ? -n : n);

const spendOn = (n: bigint): void => {
  spend(n > LARGE ? 16 : 1);
};

function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) {
    spendOn(a);
    [a, b] = [b, a % b];
  }
  return a;
}

export function rational(n: bigint, d = 1n): Rational {
  if (d === 0n) throw new NoExactValue('division by zero');
  if (abs(n) > LARGEST || abs(d) > LARGEST) throw new NoExactValue('too large');
  const divisor = gcd(abs(n), abs(d)) * (d < 0n ? -1n : 1n);
  return { n: n / divisor, d: d / divisor };
}

export const add = (a: Rational, b: Rational): Rational =>
  rational(a.n * b.d + b.n * a.d, a.d * b.d);

export const multiply = (a: Rational, b: Rational): Rational => rational(a.n * b.n, a.d * b.d);

export const negate = ({ n, d }: Rational): Rational => ({ n: -n, d });

export const isLess = (a: Rational, b: Rational): boolean => a.n * b.d < b.n * a.d;

export const floor = ({ n, d }: Rational): bigint => (n < 0n ? n - d + 1n : n) / d;

export const show = ({ n, d }: Rational): string => (d === 1n ? `${n}` : `${n}/${d}`);

export function raise({ n, d }: Rational, exponent: bigint): Rational {
  const times = abs(exponent);
  const bits = BigInt((abs(n) * d).toString(2).length - 1);
  if (bits * times > MAX_BITS || times > LARGE) throw new NoExactValue('too large');
  return exponent < 0n ? rational(d ** times, n ** times) : rational(n ** times, d ** times);
}

/** Reads `-12`, `1.5e-3`, and `0.1(6)` with its repeating digits in brackets. */
export function fromDecimal(text: string): Rational {
  const match = /^(-?)(\d*)\.?(\d*)(?:\((\d+)\))?(?:e([+-]?\d+))?$/.exec(text);
  if (!match) throw new NoExactValue('not a decimal');
  const [, sign, whole = '', decimals = '', repeating, exponent = '0'] = match;
  let digits = rational(BigInt(whole + decimals));
  if (repeating) {
    digits = add(digits, rational(BigInt(repeating), BigInt('9'.repeat(repeating.length))));
  }
  const scale = raise(rational(10n), BigInt(exponent) - BigInt(decimals.length));
  return multiply(sign ? negate(digits) : digits, scale);
}

/** Factors of a positive integer, with repeats. What trial division leaves counts as one factor. */
export function factorise(n: bigint): bigint[] {
  const factors: bigint[] = [];
  for (let p = 2n; p <= LARGEST_TRIAL_DIVISOR && p * p <= n;) {
    spendOn(n);
    if (n % p === 0n) {
      factors.push(p);
      n /= p;
    } else {
      p += p === 2n ? 1n : 2n;
    }
  }
  return n > 1n ? [...factors, n] : factors;
}
