/** What `withoutFences` leaves of a code block, so that the lines around it do not join up. */
export const FENCE = '```';

interface Fence {
  start: number;
  end: number;
  code: string;
}

/** The fenced code blocks, in order. One that is never closed runs to the end of the text. */
export function* fencesIn(text: string): Generator<Fence, undefined> {
  if (!text.includes('```') && !text.includes('~~~')) return;
  let open: RegExpExecArray | null = null;
  for (const line of text.matchAll(/^[ \t]{0,12}(`{3,}(?!`)|~{3,}(?!~))([^`\r\n]*)$/gm)) {
    if (!open) {
      open = line;
    } else if (line[1]!.startsWith(open[1]!) && !line[2]!.trim()) {
      const code = text.slice(open.index + open[0].length, line.index).trim();
      yield { start: open.index, end: line.index + line[0].length, code };
      open = null;
    }
  }
  if (open) yield { start: open.index, end: text.length, code: '' };
}

function replaceFences(text: string, replacement: (code: string) => string): string {
  let result = '';
  let from = 0;
  for (const { start, end, code } of fencesIn(text)) {
    result += text.slice(from, start) + replacement(code);
    from = end;
  }
  return result + text.slice(from);
}

export const withoutFences = (text: string): string => replaceFences(text, () => FENCE);

/** Like `withoutFences`, but a block of one line stays, as inline code: it may be the answer. */
export const withShortFencesInline = (text: string): string =>
  replaceFences(text, (code) => (/^[^\n`]+$/.test(code) ? `\`${code}\`` : FENCE));
