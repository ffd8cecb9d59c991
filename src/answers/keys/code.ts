/** Keys of code, JSON and other answers in which case and layout count. */
import { canonicalJson, readJson } from '../../text/json';

/** Longer data is compared as it is written, so that a key never costs more than milliseconds. */
const MAX_JSON_LENGTH = 50_000;

/** A string in either kind of quotes, or a constant as Python writes it. */
const PYTHON_TOKEN = /"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|\b(?:True|False|None)\b/g;

/** An object or a list, in JSON or as Python prints it. Undefined for anything else. */
export function readData(text: string): unknown {
  if (!/^[[{]/.test(text) || !/[\]}]$/.test(text) || text.length > MAX_JSON_LENGTH)
    return undefined;
  return readJson(text) ?? (/['TFN]/.test(text) ? readJson(fromPython(text)) : undefined);
}

function fromPython(text: string): string {
  return text.replace(PYTHON_TOKEN, (token, inner?: string) => {
    if (inner !== undefined) return `"${inner.replace(/\\.|"/g, requote)}"`;
    return token === 'None' ? 'null' : token.startsWith('"') ? token : token.toLowerCase();
  });
}

const requote = (piece: string): string => ({ "\\'": "'", '"': '\\"' })[piece] ?? piece;

export function jsonKey(answer: string): string | null {
  const json = canonicalJson(readData(answer.trim()));
  return json === null ? null : `json ${json}`;
}

const SQL =
  /^\s*(?:select\s[^]*\bfrom\b|with\s\w+\sas\b|insert\sinto\b|update\s\S+\sset\b|delete\sfrom\b|(?:create|alter|drop)\s(?:table|index|view)\b)/i;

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
