/** Stands in an outline for each character inside brackets. */
export const INSIDE = '\u{E000}';

const OPENERS = '([{';
const CLOSERS = ')]}';

/** How deep in brackets each character is. Any closer matches any opener, as in `(1, 2]`. */
function depths(text: string): number[] {
  let depth = 0;
  return text.split('').map((character) => {
    if (OPENERS.includes(character)) return depth++;
    if (CLOSERS.includes(character) && depth > 0) depth--;
    return depth;
  });
}

export const nestingOf = (text: string): number => Math.max(0, ...depths(text));

/** The text with the contents of its brackets blanked out, so a pattern sees only its top level. */
export function outline(text: string): string {
  if (!/[([{]/.test(text)) return text;
  return depths(text)
    .map((depth, index) => (depth > 0 ? INSIDE : text.charAt(index)))
    .join('');
}

/** Whether every bracket that opens also closes. */
export const isBalanced = (text: string): boolean => depths(`${text} `).at(-1) === 0;

/** Splits at the separators that are outside all brackets. The pattern needs the `g` flag. */
export function splitOutside(
  text: string,
  separator: RegExp,
): { parts: string[]; separators: string[] } {
  if (text.search(separator) < 0) return { parts: [text.trim()], separators: [] };
  const parts: string[] = [];
  const separators: string[] = [];
  let start = 0;
  for (const match of outline(text).matchAll(separator)) {
    parts.push(text.slice(start, match.index).trim());
    separators.push(match[0].trim());
    start = match.index + match[0].length;
  }
  return { parts: [...parts, text.slice(start).trim()], separators };
}

/** The index of the bracket that closes the one at `open`, or -1. */
export function closerOf(text: string, open: number): number {
  const opener = text.charAt(open);
  const closer = CLOSERS.charAt(OPENERS.indexOf(opener));
  for (let depth = 0, index = open; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === opener) depth++;
    else if (character === closer && --depth === 0) return index;
  }
  return -1;
}
