import { mathKey, standardForm } from './math';
import { withoutUnit } from './quantity';

/**
 * The key of an answer's other form, where the question supplies the difference: without its unit,
 * or with a tuple's brackets. This cannot be its own key, since 5 is short for both 5 cm and 5 m.
 */
export function otherFormKey(answer: string): string | null {
  const text = standardForm(answer);
  if (text === null) return null;
  const other = withoutUnit(text) ?? (text.includes(',') ? `(${text})` : null);
  return other === null ? null : mathKey(other);
}
