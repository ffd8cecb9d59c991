/** Keys of code, JSON and other answers in which case and layout count. */
import { canonicalJson } from '../../text/json';
import { readData } from '../../text/python';
import { withoutExplanations } from './explanations';

/** Unless it `isExact`, without the fields that only explain. Null for anything but an object or a list. */
export function jsonKey(answer: string, isExact = false): string | null {
  const data = readData(answer.trim());
  const whole = canonicalJson(data);
  return whole && `json ${isExact ? whole : canonicalJson(withoutExplanations(data, 'reply'))!}`;
}

const SQL =
  /^\s*(?:--[^\n]*\n\s*){0,9}(?:select\s[^]*\bfrom\b|with\s+(?:recursive\s+)?\w+\s+as\b|insert\sinto\b|update\s\S+\sset\b|delete\sfrom\b|(?:create|alter|drop)\s(?:table|index|view)\b)/i;

export const isSql = (text: string): boolean => SQL.test(text);

/** SQL, or several lines that are no LaTeX. */
export const isCodeLike = (answer: string): boolean =>
  SQL.test(answer) || (answer.trim().includes('\n') && !/\\[a-z]{3}|\\\\/.test(answer));

export function codeKey(code: string): string {
  return `code ${SQL.test(code) ? sqlTokens(code) : tidyLines(code)}`;
}

/** Outside its quotes, SQL ignores case and spacing. */
function sqlTokens(sql: string): string {
  return (sql.trim().match(/'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|\w+|\S/g) ?? [])
    .filter((token) => !token.startsWith('--'))
    .map((token) => (/^\w/.test(token) ? token.toLowerCase() : token))
    .join(' ')
    .replace(/ ;$/, '');
}

/** Without blank lines and spaces at the ends of lines. Indentation counts, as it does in Python. */
function tidyLines(code: string): string {
  const lines = code.split('\n').map((line) => line.trimEnd());
  return lines.filter(Boolean).join('\n').trim();
}
