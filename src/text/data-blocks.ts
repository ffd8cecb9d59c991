/** Tables and bare JSON, which are read as a whole, as fenced code is. */
import type { Range } from './spans';

/** The row under a table's head. It is what tells a table from lines such as `|x| = |y|`. */
const TABLE_RULE = /^[ \t]*\|?(?: ?:?-+:? ?\|)+(?: ?:?-+:? ?)?$/;
const JSON_START = /^[ \t]*(?:\{\s{0,200}["']|\[\s{0,200}[[{"\d-])/gm;

/** The tables and the JSON values that start a line, in order. */
export function dataBlocksIn(text: string): Range[] {
  return [...tablesIn(text), ...jsonBlocksIn(text)].sort((a, b) => a.start - b.start);
}

function tablesIn(text: string): Range[] {
  if (!text.includes('|')) return [];
  const tables: Range[] = [];
  let run = { start: 0, end: -2, isTable: false };
  for (const { 0: line, index } of text.matchAll(/^[^\n|]*\|[^\n]*/gm)) {
    if (index > run.end + 1) run = { start: index, end: index, isTable: false };
    else if (!run.isTable && line.length < 2000 && TABLE_RULE.test(line)) {
      run.isTable = true;
      tables.push(run);
    }
    run.end = index + line.length;
  }
  return tables;
}

export function jsonBlocksIn(text: string): Range[] {
  const blocks: Range[] = [];
  JSON_START.lastIndex = 0;
  for (let match; (match = JSON_START.exec(text));) {
    const start = match.index + match[0].search(/\S/);
    const end = bracketsEnd(text, start);
    // One that never closes was read to the end of the text, and that is done only once.
    if (end === null) break;
    if (end === text.length || text[end] === '\n') blocks.push({ start, end });
    JSON_START.lastIndex = end;
  }
  return blocks;
}

/** The offset just past the bracket that closes the one at `start`. Those in strings do not count. */
export function bracketsEnd(text: string, start: number): number | null {
  let inString = false;
  for (let depth = 0, index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return index + 1;
  }
  return null;
}
