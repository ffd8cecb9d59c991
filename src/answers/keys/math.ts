import { nestingOf } from '../../text/brackets';
import { stripMarkup } from '../../text/markup';
import { resetBudget } from '../algebra/budget';
import { fromDecimal, show } from '../algebra/rational';
import { listKey } from './lists';
import { repairEscapes, standardNotation } from './notation';
import { plainText } from './text';

const MAX_LENGTH = 600;
const MAX_NESTING = 8;

const INTEGER = /^(?:-?[1-9]\d*|0)$/;
const DECIMAL = /^-?\d{1,20}\.\d{1,20}$/;
/** "(C) 42", where the question held its own options. A second letter would make it two choices. */
const CHOSEN_OPTION = /^\(?([A-Z])\) (?!.*\b[A-Z]\))(?!or |and )\S/;

/** The key of a mathematical answer. What cannot be evaluated is compared as it is written. */
export function mathKey(answer: string): string {
  if (INTEGER.test(answer)) return answer;
  resetBudget();
  if (DECIMAL.test(answer)) return show(fromDecimal(answer));
  const text = standardForm(answer);
  if (text === null) return JSON.stringify(answer.trim());
  return listKey(CHOSEN_OPTION.exec(text)?.[1] ?? text);
}

/** An answer in standard notation, or null when it is too long or too deep to take apart. */
export function standardForm(answer: string): string | null {
  if (answer.length > MAX_LENGTH || nestingOf(answer) > MAX_NESTING) return null;
  const text = stripMarkup(plainText(repairEscapes(answer)));
  return stripMarkup(standardNotation(text)) || text;
}
