/** What a reply puts forward as its answer: its last box, and the passage after each marker. */
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { lastBoxed } from './boxes';
import { codeOf } from './code';
import { markersIn, type Marker } from './markers';
import { REACH } from './phrase';
import type { Reply } from './reply';

export interface Statement extends Omit<Marker, 'kind'> {
  kind: Marker['kind'] | 'box';
  text: string;
  /** A `line` starts with the answer and may run on. Any other shape is exactly the answer. */
  shape: 'line' | 'box' | 'code' | 'lines';
}

const LEAD_IN = /^(?: ?\}(?! ?[)\]}]|\s*$))?(?:\n> |[\s:：、]|\*{1,3}(?=[\s:：]|$)|_{1,2}(?=\s))*/;

/** A reply's statements, in order. There are none when its last box is empty or cut off. */
export function statementsIn(reply: Reply): Statement[] {
  const box = lastBoxed(reply.prose);
  if (box?.value === null) return [];
  const statements = markersIn(reply.prose).map((marker, at, all) =>
    statementAt(marker, all[at + 1], reply),
  );
  if (!box) return statements;

  const { start, end, value } = box;
  const text = stripMarkup(value);
  const boxed = {
    kind: 'box',
    shape: 'box',
    text,
    start,
    end,
    leads: true,
    concludes: true,
  } as const;
  const after = statements.findIndex((statement) => statement.end >= end);
  return statements.toSpliced(after < 0 ? statements.length : after, 0, boxed);
}

function statementAt(marker: Marker, next: Marker | undefined, { text, fences }: Reply): Statement {
  const leadIn = LEAD_IN.exec(text.slice(marker.end, marker.end + REACH))![0];
  const end = marker.end + leadIn.length;
  const fence = fences.find(({ start }) => start === end);
  if (fence)
    return { ...marker, end, shape: 'code', text: fence.closed ? codeOf(fence).trim() : '' };
  // The line of the next marker starts another statement.
  const nextLine = next ? text.lastIndexOf('\n', next.start) : -1;
  const limit = nextLine > end ? nextLine : text.length;
  return {
    ...marker,
    end,
    ...passageOf(
      text.slice(end, Math.min(limit, end + REACH)),
      limit > end + REACH,
      leadIn.includes('\n'),
    ),
  };
}

const BULLET = /^\s*[-*•] /;
const NUMBERED = /^\s*(?:\d{1,2}|\(?[A-Za-z])[.)] /;
const NAMED = /^[\s*-]*[\p{L} ]{1,30}\**[:：]/u;
const isItem = (line: string): boolean => BULLET.test(line) || NUMBERED.test(line);

/** The lines that belong to an answer. `isCut` says that the reply goes on past `text`, and `isBelow` that it starts under its marker. */
function passageOf(
  text: string,
  isCut: boolean,
  isBelow: boolean,
): Pick<Statement, 'shape' | 'text'> {
  const [first = '', ...rest] = linesOf(text);
  const lines = [first];
  let ended = !isCut;
  for (const [at, line] of rest.entries()) {
    if (line.trim() === '') continue;
    ended = !continues(line, first, { afterBlank: rest[at - 1]?.trim() === '', isBelow });
    if (ended) break;
    lines.push(line);
  }
  if (lines.length === 1)
    return { shape: 'line', text: first.replace(BULLET, '').replace(/\s+/g, ' ').trim() };
  // Two answers that differ only further on must not be taken for one.
  if (isCut && !ended) return { shape: 'lines', text: '' };

  const items = (marker: RegExp): string[] =>
    lines.map((line) => stripMarkup(line.replace(marker, '')));
  if (lines.every((line) => /^\s*\d{1,2}[.)] /.test(line)))
    return { shape: 'lines', text: items(NUMBERED).join('; ') };
  const isList = lines.every((line) => isItem(line) || /^\W{0,3}\w{1,3} ?=/.test(line));
  return { shape: 'lines', text: isList ? items(BULLET).join(', ') : lines.join('\n').trim() };
}

/** Whether a line is more of the answer that starts with `first`, and not a remark on it. */
function continues(
  line: string,
  first: string,
  { afterBlank, isBelow }: Record<'afterBlank' | 'isBelow', boolean>,
): boolean {
  if (/^(?: {2}|\t)/.test(line) && !isSentence(line)) return true;
  if (isItem(first)) return isItem(line);
  if (NAMED.test(line)) return NAMED.test(first) || first.trimEnd().endsWith(':');
  if (afterBlank || /^(?:#|---|```)/.test(line)) return false;
  // Sentences on lines of their own under a label are one answer. After a value, they are remarks.
  if (/[.!?。][*"]{0,2}\s*$/.test(first)) return isBelow && isSentence(first) && !/\d/.test(first);
  return !isSentence(line);
}

const isSentence = (line: string): boolean =>
  /^\W{0,6}[\p{Lu}\p{Lo}](?!\p{Lu})/u.test(line) &&
  !line.includes('|') &&
  wordCount(line) >= (/[.!?:。！]\W{0,4}$/.test(line) ? 2 : 7);

/** Display maths stays on one line. */
function linesOf(text: string): string[] {
  let start = 0;
  return proseOf(text)
    .split('\n')
    .map(({ length }) => {
      start += length + 1;
      return text.slice(start - length - 1, start - 1).replace(/\r?\n/g, ' ');
    });
}
