import type { MathJsonExpression } from '@cortex-js/compute-engine/latex-syntax';
import { NoExactValue } from './budget';
import { binomial, factorial } from './counting';
import { imaginaryUnit, naturalLog, power } from './powers';
import * as Q from './rational';
import type { Value } from './value';
import * as V from './value';

/** The parser leaves null where an argument is missing. */
type Tree = MathJsonExpression | null;

/** Functions that are compared by name and arguments. */
const OPAQUE =
  /^(?:(?:Ar|Arc)?(?:sin|cos|tan|cot|sec|csc)h?|Subscript|BaseForm|Factorial2|Gamma|Zeta|[a-z])$/i;
const TRIGONOMETRIC = /^(?:Sin|Cos|Tan|Cot|Sec|Csc)h?$/;
/** Letters that name a function when a bracket follows: `f(x+1)` is a call, `n(n+1)` a product. */
const FUNCTION_NAME = /^(?:[fghA-Z](?:_\w+)?|[pP]hi|sigma|tau|mu|Theta|Omega|GoldenRatio)$/;

const root = (x: Value, degree: Value): Value => power(x, V.divide(V.ONE, degree));
const log = (x: Value, base: Value): Value => V.divide(naturalLog(x), naturalLog(base));

const OPERATORS = new Map<string, (...args: Value[]) => Value>([
  ['Add', (...terms) => terms.reduce(V.add)],
  ['Subtract', V.subtract],
  ['Negate', V.negate],
  ['Multiply', (...factors) => factors.reduce(V.multiply)],
  ['Divide', V.divide],
  ['Delimiter', (x) => x],
  ['Power', power],
  ['Sqrt', (x) => root(x, V.integer(2n))],
  ['Root', root],
  ['Exp', (x) => power(V.symbol('e'), x)],
  ['Ln', naturalLog],
  ['Lb', (x) => log(x, V.integer(2n))],
  ['Log', (x, base = V.integer(10n)) => log(x, base)],
  ['Degrees', (x) => V.multiply(x, V.divide(V.symbol('Pi'), V.integer(180n)))],
  ['Abs', (x) => onRational('Abs', x, ({ n, d }) => Q.rational(Q.abs(n), d))],
  ['Floor', (x) => onRational('Floor', x, (q) => Q.rational(Q.floor(q)))],
  ['Ceil', (x) => onRational('Ceil', x, (q) => Q.rational(-Q.floor(Q.negate(q))))],
  ['Factorial', factorial],
  ['Binomial', binomial],
]);

/** The exact value of a MathJSON tree. Throws `NoExactValue` at anything it does not know. */
export function evaluate(tree: Tree): Value {
  const literal = literalOf(tree);
  if (literal !== null) return V.constant(Q.fromDecimal(literal));
  if (tree === 'i') return imaginaryUnit();
  if (typeof tree === 'string' && /^[a-z]\w*$/i.test(tree) && !/Infinity|NaN/.test(tree)) {
    return V.symbol(tree);
  }

  const [head, ...args] = partsOf(tree);
  if (head === 'InvisibleOperator') return juxtaposed(args);
  const inverse = head === 'Power' && inverseFunction(args);
  if (inverse) return inverse;
  const operator = OPERATORS.get(head);
  if (operator && args.length >= operator.length) return operator(...args.map(evaluate));
  if (OPAQUE.test(head)) return V.call(head, ...args.map(evaluate));
  throw new NoExactValue('unknown notation');
}

function literalOf(tree: Tree): string | null {
  if (typeof tree === 'number') return String(tree);
  return tree && typeof tree === 'object' && 'num' in tree ? tree.num : null;
}

/** An operator's name and arguments. A leaf has the empty name. */
const partsOf = (tree: Tree | undefined): [string, ...Tree[]] =>
  Array.isArray(tree) ? (tree as [string, ...Tree[]]) : [''];

/** Things written side by side are a product, except in a call such as `f(x)` or a code like `B12`. */
function juxtaposed(trees: Tree[]): Value {
  const factors = trees.map((tree, index) => {
    const [before, after] = [trees[index - 1], trees[index + 1]];
    if (before !== undefined && literalOf(tree) !== null) throw new NoExactValue('not a product');
    if (partsOf(after)[0] === 'Power' && isCall(tree, partsOf(after)[1])) {
      throw new NoExactValue('f(x)² has two readings');
    }
    if (isCall(tree, after)) return V.call(V.show(evaluate(tree)), evaluate(after!));
    return isCall(before, tree) ? V.ONE : evaluate(tree);
  });
  return factors.reduce(V.multiply);
}

const isCall = (name: Tree | undefined, argument: Tree | undefined): boolean =>
  typeof name === 'string' && FUNCTION_NAME.test(name) && partsOf(argument)[0] === 'Delimiter';

/** `\tan^{-1} x` is the arctangent, not a reciprocal. */
function inverseFunction([base, exponent]: Tree[]): Value | null {
  const [name, ...args] = partsOf(base);
  if (!TRIGONOMETRIC.test(name) || V.show(evaluate(exponent!)) !== '-1') return null;
  return V.call(`Arc${name.toLowerCase()}`, ...args.map(evaluate));
}

function onRational(name: string, x: Value, apply: (q: Q.Rational) => Q.Rational): Value {
  const number = V.asRational(x);
  return number ? V.constant(apply(number)) : V.call(name, x);
}
