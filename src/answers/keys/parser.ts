import {
  ARITHMETIC_DICTIONARY,
  CORE_DICTIONARY,
  LatexSyntax,
  OTHERS_DICTIONARY,
  SYMBOLS_DICTIONARY,
  TRIGONOMETRY_DICTIONARY,
  type LatexDictionaryEntry,
  type MathJsonExpression,
} from '@cortex-js/compute-engine/latex-syntax';
import { anyOf } from '../../text/rewrite';
import { NoExactValue, spend } from '../algebra/budget';

export const FUNCTIONS = anyOf('ln lg log exp (?:arc)?(?:sin|cos|tan|cot|sec|csc)h?');
const GREEK = anyOf(`[aA]lpha [bB]eta [gG]amma [dD]elta epsilon z?eta [tT]heta kappa [lL]ambda [mn]u
  xi pi rho [sS]igma tau [pP]hi chi [pP]si [oO]mega ell`);
const COMMANDS = anyOf(
  `${FUNCTIONS} (?:var)?${GREEK} sqrt overline frac binom cdot times div circ [lr]floor [lr]ceil`,
);

/** The signs that can be evaluated. Square brackets are not among them: `[x]` may be a floor. */
const ALPHABET = new RegExp(
  String.raw`^(?:[\w\p{Script=Greek} .+\-*/^(){}!|]|\\sqrt\[\w+\]|\\(?=${COMMANDS}(?![a-zA-Z])))+$`,
  'u',
);

/** Where the parser is slow even between operands: many bars, or functions stacked as exponents. */
const SLOW = new RegExp(String.raw`(?:\|[^|]*){7}|[\^_] ?\\${FUNCTIONS}`);

const STEPS_PER_CHARACTER = 20;
const STEPS_PER_OPERAND = 300;

/**
 * The parser backtracks exponentially on input such as `||||…`, and has no limit of its own. An
 * entry with an empty trigger is tried at every operand, so it can charge the budget for each.
 */
const METER: Partial<LatexDictionaryEntry> = {
  kind: 'expression',
  latexTrigger: [''],
  parse: () => {
    spend(STEPS_PER_OPERAND);
    return null;
  },
};

const syntax = new LatexSyntax({
  dictionary: [
    ...CORE_DICTIONARY,
    ...SYMBOLS_DICTIONARY,
    ...ARITHMETIC_DICTIONARY,
    ...TRIGONOMETRY_DICTIONARY,
    ...OTHERS_DICTIONARY,
    METER,
  ],
});

/** A LaTeX expression as MathJSON. Throws `NoExactValue` at other text, or when work runs out. */
export function parseExpression(latex: string): MathJsonExpression | null {
  if (!ALPHABET.test(latex) || SLOW.test(latex)) throw new NoExactValue('not an expression');
  spend(STEPS_PER_CHARACTER * latex.length);
  return syntax.parse(latex);
}
