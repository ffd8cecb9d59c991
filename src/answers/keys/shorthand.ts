import { mathKey, standardForm } from './math';
import { withoutUnit } from './quantity';

/**
 * Whether `short` is `full` less what the question already supplies: its unit, or the brackets of
 * its tuple. This cannot be part of a key, since 5 is short for both 5 cm and 5 m.
 */
export function isShorthand(short: string, full: string): boolean {
  const [shortText, fullText] = [standardForm(short), standardForm(full)];
  if (shortText === null || fullText === null) return false;
  const amount = withoutUnit(fullText);
  if (amount !== null) return mathKey(amount) === mathKey(short);
  return shortText.includes(',') && mathKey(`(${shortText})`) === mathKey(full);
}
