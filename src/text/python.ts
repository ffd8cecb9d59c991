/** Python's literals and calls, read by rewriting them as JSON. */
import { readJson } from './json';

/** Longer data is not read, so that no answer costs more than milliseconds. */
const MAX_LENGTH = 50_000;

const STRING = String.raw`"(?:[^"\\]|\\[^])*"?|'(?:[^'\\]|\\[^])*'?`;
const LITERAL = new RegExp(String.raw`${STRING}|\b(?:True|False|None)\b`, 'g');

/** An object or a list, in JSON or as Python prints it. Undefined for anything else. */
export function readData(text: string): unknown {
  if (!/^[[{]/.test(text) || !/[\]}]$/.test(text) || text.length > MAX_LENGTH) return undefined;
  return (
    readJson(text) ?? (/['TFN]/.test(text) ? readJson(text.replace(LITERAL, asJson)) : undefined)
  );
}

function asJson(literal: string): string {
  if (!/^["']/.test(literal)) return literal === 'None' ? 'null' : literal.toLowerCase();
  if (!literal.endsWith(literal.charAt(0))) return literal;
  const requote = (piece: string): string => ({ "\\'": "'", '"': '\\"' })[piece] ?? piece;
  return `"${literal.slice(1, -1).replace(/\\.|"/g, requote)}"`;
}

const TOKEN = new RegExp(
  String.raw`${STRING}|(?<word>[\p{L}_][\p{L}\d_.-]*)(?<after>\(| ?=)?|\)(?<line>[ ;]*\n(?=[\p{L}_]))?|\(|,(?=\s{0,99}[)\]}])`,
  'gu',
);

/**
 * `f(a=1), g()` or `[f(a=1), g()]`, as a list that holds `{ name, arguments }` for each call.
 * Undefined unless every argument has a keyword and is a literal.
 */
export function readPythonCalls(text: string): unknown {
  if (text.length > MAX_LENGTH || !/^\[?\s*[\p{L}_][\p{L}\d_.-]*\(/u.test(text)) return undefined;
  const closers: string[] = [];
  // Gemini writes its calls as `print(default_api.f(a=1))`.
  const calls = text.replace(/^print\((?:default_api\.)?(.*\))\)$/gm, '$1');
  const json = calls.replace(TOKEN, (token, word?: string, after?: string, line?: string) => {
    if (after === '(' || token === '(') {
      closers.push(word ? '}}' : ']');
      return word ? `{"name":"${word}","arguments":{` : '[';
    }
    if (after) return `"${word!}":`;
    if (token.startsWith(')')) return (closers.pop() ?? token) + (line ? ',' : '');
    // JSON would take `true` and `null`, which in Python are undefined names.
    if (/^(?:true|false|null)$/.test(token)) return '?';
    return token === ',' ? '' : asJson(token);
  });
  return readJson(`[${json}]`);
}
