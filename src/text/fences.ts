/**
 * Fenced code blocks, as chat models write them.
 *
 * On well-formed Markdown this agrees with CommonMark, and a test holds it to markdown-it. Models
 * also open a fence at the end of a sentence, or leave a list item's code unindented. CommonMark
 * takes the closing fence of such a block for an opening one, which hides the rest of the reply.
 */

export interface Fence {
  /** Offsets of the block, with its opening and closing marks. */
  start: number;
  end: number;
  /** What follows the opening mark, such as `python`. */
  language: string;
  code: string;
  /** False when it runs to the end of the text. */
  closed: boolean;
}

/** Indentation, quote marks and a list item's marker. */
const LINE_PREFIX = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?$/;

/** A run of three or more backticks or tildes, and the rest of its line. */
interface Mark {
  run: string;
  index: number;
  before: string;
  after: string;
  lineEnd: number;
}

/** The fenced blocks of a text, in order. */
export function* fencesIn(text: string): Generator<Fence, undefined> {
  let opening: Mark | undefined;
  for (const mark of marksIn(text)) {
    if (!opening) {
      if (opens(mark)) opening = mark;
    } else if (closes(mark, opening)) {
      yield fenceOf(text, opening, mark);
      opening = undefined;
    }
  }
  // After prose, a mark that nothing closes is only being talked about.
  if (opening && LINE_PREFIX.test(opening.before)) yield fenceOf(text, opening);
}

/** The first mark of each line that has one. */
function* marksIn(text: string): Generator<Mark> {
  if (!text.includes('```') && !text.includes('~~~')) return;
  for (const { 0: rest, 1: run, index } of text.matchAll(/(`{3,}|~{3,})[^\n]*/g)) {
    yield {
      run: run!,
      index,
      before: text.slice(text.lastIndexOf('\n', index) + 1, index),
      after: rest.slice(run!.length).trim(),
      lineEnd: index + rest.length,
    };
  }
}

function opens({ run, before, after }: Mark): boolean {
  if (run.startsWith('~')) return LINE_PREFIX.test(before);
  if (after.includes('`')) return false;
  return LINE_PREFIX.test(before) || (/[\s:：]$/.test(before) && /^[\w+#-]*$/.test(after));
}

/** Backticks may also close a block at the end of its last line of code. */
function closes({ run, before, after }: Mark, opening: Mark): boolean {
  if (after || !run.startsWith(opening.run)) return false;
  return /^[ \t>]*$/.test(before) || (run.startsWith('`') && !/\s$/.test(before));
}

function fenceOf(text: string, opening: Mark, closing?: Mark): Fence {
  return {
    start: opening.index,
    end: closing ? closing.index + closing.run.length : text.length,
    language: opening.after,
    code: text.slice(opening.lineEnd + 1, closing?.index).trimEnd(),
    closed: closing !== undefined,
  };
}
