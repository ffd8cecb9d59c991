import { resetBudget } from '../algebra/budget';
import { nestingOf } from '../brackets';
import { stripMarkup } from '../markup';
import { listKey } from './lists';
import { repairEscapes, standardNotation } from './notation';

import { plainText, writtenKey } from './text';

const MAX_LENGTH = 600;
const MAX_NESTING = 8;

const INTEGER = /^(?:-?[1-9]\d*|0)$/;

/** "(C) 42", where the question held its own options. A second letter would make it two choices. */
const CHOSEN_OPTION = /^\(?([A-Z])\) (?!.*\b[A-Z]\))(?!or |and )\S/;

/** The key of a mathematical answer. What cannot be evaluated is compared as it is written. */
export function mathKey(answer: string): string {
  if (INTEGER.test(answer)) return answer;
  if (answer.length > MAX_LENGTH) return JSON.stringify(answer.trim());
  const text = stripMarkup(plainText(repairEscapes(answer)));
  if (nestingOf(text) > MAX_NESTING) return writtenKey(text);

  resetBudget();
  const standard = stripMarkup(standardNotation(text)) || text;
  return listKey(CHOSEN_OPTION.exec(standard)?.[1] ?? standard);
}
