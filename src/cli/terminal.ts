/** Plain-text layout. */
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';

const GRAPHEMES = new Intl.Segmenter();

/** Someone's text on one line, with no control characters for the terminal to obey. */
export function oneLine(text: string, width = Infinity): string {
  const line = stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  if (width === Infinity || stringWidth(line) <= width) return line;
  let kept = '';
  for (const { segment } of GRAPHEMES.segment(line)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A message with its lines kept, and any other control character written out for the reader. */
export function printable(message: string): string {
  return message.replace(
    /(?![\n\t])\p{Cc}/gu,
    (code) => `\\x${code.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** Aligns the first column left and the others right, by the width that a terminal gives each. */
export function table(rows: string[][]): string {
  const widths = rows[0]!.map((_, column) =>
    Math.max(...rows.map((row) => stringWidth(row[column] ?? ''))),
  );
  const align = (cell: string, column: number) => {
    const padding = ' '.repeat(widths[column]! - stringWidth(cell));
    return column ? padding + cell : cell + padding;
  };
  return rows.map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}
