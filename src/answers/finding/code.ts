import { fencesIn } from '../../text/fences';

/** What `withoutFences` leaves of a code block, so that the lines around it do not join up. */
export const FENCE = '\u{FFFC}';

function replaceFences(text: string, replacement: (code: string) => string): string {
  let result = '';
  let from = 0;
  for (const { start, end, code, closed } of fencesIn(text)) {
    result += text.slice(from, start) + replacement(closed ? code.trim() : '');
    from = end;
  }
  return result + text.slice(from);
}

export const withoutFences = (text: string): string => replaceFences(text, () => FENCE);

/** Like `withoutFences`, but a block of one line stays, as inline code: it may be the answer. */
export const withShortFencesInline = (text: string): string =>
  replaceFences(text, (code) => (/^[^\n`]+$/.test(code) ? `\`${code}\`` : FENCE));
