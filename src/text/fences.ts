/**
 * Fenced code blocks, as chat models write them.
 *
 * On well-formed Markdown this agrees with CommonMark, and a test holds it to markdown-it. Models
 * also open a fence at the end of a sentence, write on after a closing one, or leave a list item's
 * code unindented. CommonMark misses the end of such a block, which hides the rest of the reply.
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

const MARK = /(`{3,}|~{3,})[^\n]*/g;

/** The fenced blocks of a text, in order. */
export function fencesIn(text: string): Fence[] {
  const fences: Fence[] = [];
  if (!text.includes('```') && !text.includes('~~~')) return fences;
  let opening: Mark | undefined;
  MARK.lastIndex = 0;
  for (let match; (match = MARK.exec(text));) {
    const mark = markAt(text, match);
    if (!opening) {
      if (opens(mark)) opening = mark;
    } else if (closes(mark, opening)) {
      fences.push(fenceOf(text, opening, mark));
      opening = undefined;
    }
  }
  // After prose, a mark that nothing closes is only being talked about.
  if (opening && LINE_PREFIX.test(opening.before)) fences.push(fenceOf(text, opening));
  return fences;
}

function markAt(text: string, match: RegExpExecArray): Mark {
  const [line, run, index] = [match[0], match[1]!, match.index];
  const startsLine = index === 0 || text[index - 1] === '\n';
  return {
    run,
    index,
    before: startsLine ? '' : text.slice(text.lastIndexOf('\n', index) + 1, index),
    after: line.slice(run.length).trim(),
    lineEnd: index + line.length,
  };
}

function opens({ run, before, after }: Mark): boolean {
  if (run.startsWith('~')) return LINE_PREFIX.test(before);
  if (after.includes('`')) return false;
  return (
    !before || LINE_PREFIX.test(before) || (/[\s:：]$/.test(before) && /^[\w+#-]*$/.test(after))
  );
}

/** What follows an opening mark: a language, perhaps with attributes. */
const LANGUAGE = /^(?:[\w+#.-]+$|[a-z][\w+#-]*(?:[:{]| +(?:\{|\w+=))|\{)/;

/** Backticks may also close a block at the end of its last line of code, or have prose run on from them. */
function closes({ run, before, after }: Mark, opening: Mark): boolean {
  if (!run.startsWith(opening.run)) return false;
  if (after)
    return !before && run.startsWith('`') && !LANGUAGE.test(after) && !after.includes('```');
  return !before || /^[ \t>]*$/.test(before) || (run.startsWith('`') && !/\s$/.test(before));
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

/** A block's code, less the indentation that it has from being in a list. */
export function codeOf({ code }: Fence): string {
  const indent = /^[ \t]*/.exec(code)![0];
  return indent ? code.slice(indent.length).replaceAll(`\n${indent}`, '\n') : code;
}
