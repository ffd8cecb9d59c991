import { INSIDE, outline, splitOutside } from '../../text/brackets';
import { attempt } from '../algebra/budget';
import { divide, show } from '../algebra/value';
import { REAL_LINE, withoutPoints } from './intervals';
import { splitQualifier } from './qualifiers';
import { quantityValue } from './quantity';
import { setKey, tupleKey } from './shapes';
import { writtenKey } from './text';

const NAMED: [RegExp, string][] = [
  [/^\+? ?∞$/, '∞'],
  [/^- ?∞$/, '-∞'],
  [/^(?:ℝ|all real numbers)$/i, REAL_LINE],
  [/^(?:∅|(?:the )?empty set)$/i, '{}'],
];

const SEQUENCE = new RegExp(String.raw`^[([]${INSIDE}+[)\]]$`, 'u');
const SET_BUILDER = /^\\?\{ ?(\p{L})(?: ?∈ ?ℝ)? ?[|:](?=.*\1)([^|]+?)\\?\}$/u;
const SET = new RegExp(String.raw`^\\?\{${INSIDE}+\}$`, 'u');

/** The key of one thing: a quantity, tuple, interval, matrix, set, union or ratio, or else words. */
export function objectKey(text: string): string {
  const named = NAMED.find(([pattern]) => pattern.test(text));
  if (named) return named[1];
  const members = setMembers(text) ?? unionMembers(text);
  if (members) return setKey(members);
  return (
    differenceKey(text) ??
    sequenceKey(text) ??
    ratioKey(text) ??
    quantityKey(text) ??
    writtenKey(text)
  );
}

/** The conditions that `{x | x > 1}` or `(x = 1, y = 2)` encloses. Null for anything else. */
export function enclosedConditions(text: string): string | null {
  const shape = outline(text);
  if (SET.test(shape)) return SET_BUILDER.exec(text)?.[2]?.trim() ?? null;
  if (!SEQUENCE.test(shape) || !/^\(.*\)$/.test(text)) return null;
  const { parts } = splitOutside(text.slice(1, -1), /,/g);
  return parts.length > 1 && parts.every((part) => part.includes('=')) ? text.slice(1, -1) : null;
}

/** The two things that a single ± stands for. With more than one, the pairing is not known. */
export function bothSigns(text: string): string[] {
  if (text.split('±').length !== 2 || text.includes('\\{')) return [text];
  return [text.replace('±', '+'), text.replace('±', '-')];
}

function quantityKey(text: string): string | null {
  const { amount = text, qualifier } = splitQualifier(text) ?? {};
  const value = quantityValue(amount);
  return value && show(value) + (qualifier ? ` ${writtenKey(qualifier)}` : '');
}

function sequenceKey(text: string): string | null {
  if (!SEQUENCE.test(outline(text))) return null;
  const { parts } = splitOutside(text.slice(1, -1), /,/g);
  if (parts.length === 1 && text.startsWith('(')) return null;
  return `${text.charAt(0)}${parts.map(objectKey).join(',')}${text.slice(-1)}`;
}

function setMembers(text: string): string[] | null {
  if (!SET.test(outline(text))) return null;
  const inner = text.replace(/^\\?\{|\\?\}$/g, '');
  // The commas of a set-builder separate conditions, not members.
  if (/[|:]/.test(inner)) return null;
  const { parts } = splitOutside(inner, /,/g);
  if (parts.length === 1 && text.startsWith('{')) return null;
  return parts.includes('...') ? null : parts.flatMap(bothSigns).map(objectKey);
}

/** A union of intervals and finite sets, as the set of its intervals and points. */
function unionMembers(text: string): string[] | null {
  const { parts } = splitOutside(text, /∪/g);
  if (parts.length === 1) return null;
  const members = parts.flatMap((part) => setMembers(part) ?? sequenceKey(part));
  return members.every((member) => member !== null) ? members : null;
}

function differenceKey(text: string): string | null {
  const { parts } = splitOutside(text, /∖/g);
  const points = parts.length === 2 && setMembers(parts[1]!);
  return points ? withoutPoints(objectKey(parts[0]!), points) : null;
}

/** A ratio is a fraction. Whole numbers must be in lowest terms: 4:30 and 2:15 may be times. */
function ratioKey(text: string): string | null {
  const { parts } = splitOutside(text, /:/g);
  if (parts.length === 1) return null;
  const [a, b] = parts.length === 2 ? parts.map(quantityValue) : [];
  const fraction = a && b && attempt(() => show(divide(a, b)));
  const mayBeTime = /^\d+ ?: ?\d+(?![\d.])/.test(text);
  if (fraction && (!mayBeTime || fraction === parts.join('/').replace(/\/1$/, ''))) return fraction;
  return `ratio${tupleKey(parts.map(objectKey))}`;
}
