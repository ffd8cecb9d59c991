/** What a reply puts forward as its answer: its last box, and the passage after each marker. */
import { codeOf } from '../../text/fences';
import { stripMarkup } from '../../text/markup';
import { sentencesOf, wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { labelsARemark } from '../keys/explanations';
import { lastBoxed } from './boxes';
import { markersIn, type Marker } from './markers';
import { REACH, SHORT_REMARK } from './phrase';
import type { Reply } from './reply';

export interface Statement extends Omit<Marker, 'kind'> {
  kind: Marker['kind'] | 'box';
  text: string;
  /** A `line` starts with the answer and may run on. Any other shape is exactly the answer. */
  shape: 'line' | 'box' | 'code' | 'lines';
  /** Whether it starts on a line under its marker, and what follows it up to any explanation. */
  isBelow?: boolean;
  below?: string;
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
  const [passage, isBelow] = [text.slice(end, Math.min(limit, end + REACH)), leadIn.includes('\n')];
  return { ...marker, end, isBelow, ...passageOf(passage, limit > end + REACH) };
}

const BULLET = /^\s*[-*•] /;
const NUMBERED = /^\s*(?:\d{1,2}|\(?[A-Za-z])[.)] /;
const LABEL = /^[\s*#-]*([\p{L} ]{1,30}?)\**(?:[:：]|$)/u;
const isItem = (line: string): boolean => BULLET.test(line) || NUMBERED.test(line);

/** The lines that belong to an answer. `isCut` says that the reply goes on past `text`. */
function passageOf(text: string, isCut: boolean): Pick<Statement, 'shape' | 'text' | 'below'> {
  const [first = '', ...all] = linesOf(text).filter(
    (line, at) => at === 0 || /[^\s*_=-]/.test(line),
  );
  // A heading, or a line that ends in a colon, only brings in all that follows it.
  const isTitle = /^#{1,6} |[:：]\**\s*$/.test(first);
  const explained = all.findIndex((line) => !isTitle && labelsARemark(LABEL.exec(line)?.[1] ?? ''));
  const rest = explained < 0 ? all : all.slice(0, explained);
  const end = rest.findIndex((line) => !isTitle && isRemark(line, first));
  const lines = [first, ...(end < 0 ? rest : rest.slice(0, end))];
  // Two answers that differ only further on must not be taken for one.
  if (isCut && end < 0 && explained < 0 && (rest.length > 0 || sentencesOf(first).length === 1))
    return { shape: 'lines', text: '' };
  if (lines.length === 1)
    return {
      shape: 'line',
      text: first.replace(BULLET, '').replace(/\s+/g, ' ').trim(),
      below: rest.join('\n'),
    };

  const items = (marker: RegExp): string[] =>
    lines.map((line) => stripMarkup(line.replace(marker, '')));
  if (lines.every((line) => /^\s*\d{1,2}[.)] /.test(line)))
    return { shape: 'lines', text: items(NUMBERED).join('; ') };
  const isList = lines.every((line) => isItem(line) || /^\W{0,3}\w{1,3} ?=/.test(line));
  return { shape: 'lines', text: isList ? items(BULLET).join(', ') : lines.join('\n').trim() };
}

/** Whether a line is a remark on the answer that starts with `first`. Any other is more of it. */
function isRemark(line: string, first: string): boolean {
  if (isItem(first) ? isItem(line) : /^(?:yes|no|true|false)\W*$/i.test(line)) return false;
  if (/^(?:#|```|<)/.test(line) || SHORT_REMARK.test(line.trim())) return true;
  const isField = /^[\s*-]*[\p{L} ]{1,30}\**[:：]\**\s*\S/u.test(line) && wordCount(line) <= 6;
  return !isField && (isSentence(line) || (/[.!?。][*"]{0,2}\s*$/.test(first) && !isItem(first)));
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
