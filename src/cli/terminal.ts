/** Plain-text layout. */
import { stripVTControlCharacters } from 'node:util';

/** Someone's text on one line, with no control characters for the terminal to obey. */
export function oneLine(text: string, width = Infinity): string {
  const line = stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line;
}

/** Aligns the first column left and the others right. */
export function table(rows: string[][]): string {
  const widths = rows[0]!.map((_, column) =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0)),
  );
  const align = (cell: string, column: number) =>
    column ? cell.padStart(widths[column]!) : cell.padEnd(widths[0]!);
  return rows.map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}
