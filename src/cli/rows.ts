/** Streams the rows of a JSON Lines file or a JSON array, and says where a bad one is. */
import { JSONParser } from '@streamparser/json';
import { createReadStream, statSync } from 'node:fs';
import { StepvoteError } from '../lib/errors';
import { Failure } from './failure';

/** Gives `read(row, index)` for each row. An error from `read` is reported with the row's line. */
export async function* readRows<T>(
  file: string,
  read: (row: unknown, index: number) => T,
): AsyncGenerator<T> {
  let index = 0;
  for await (const { row, line, inArray } of parseRows(file)) {
    try {
      yield read(row, index++);
    } catch (error) {
      if (!(error instanceof StepvoteError)) throw error;
      throw new Failure(
        `${file}, line ${line}${inArray ? ` (row ${index})` : ''}: ${error.message}`,
      );
    }
  }
}

async function* parseRows(
  file: string,
): AsyncGenerator<{ row: unknown; line: number; inArray: boolean }> {
  if (!statSync(file).isFile())
    throw new Failure(`${file} is not a file. It is read twice, so a pipe will not do.`);
  const parsed: { row: unknown; line: number; inArray: boolean }[] = [];
  let parser: JSONParser | undefined;
  let line = 1;
  let rowStart: number | undefined;

  function parserFor(inArray: boolean): JSONParser {
    const made = new JSONParser({
      paths: [inArray ? '$.*' : '$'],
      keepStack: false,
      separator: '',
    });
    made.onToken = ({ value }) => {
      if (value === '{') rowStart ??= line;
    };
    made.onValue = ({ value }) => {
      parsed.push({ row: value, line: rowStart ?? line, inArray });
      rowStart = undefined;
    };
    return made;
  }

  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false });
  try {
    for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
      for (const part of decoder.decode(chunk, { stream: true }).split(/(?<=\n)/)) {
        if (part.trim()) parser ??= parserFor(part.trimStart().startsWith('['));
        parser?.write(part);
        if (part.endsWith('\n')) line++;
      }
      yield* parsed.splice(0);
    }
    parser?.end();
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) throw error;
    if (error instanceof TypeError) throw new Failure(`${file} is not UTF-8 text.`);
    // The parser's message counts from the start of a chunk, which would mislead.
    const cause = /^Unexpected \S+/.exec((error as Error).message)?.[0].toLowerCase() ?? 'cut off';
    const start =
      rowStart && rowStart !== line ? `, in the row that starts on line ${rowStart}` : '';
    throw new Failure(`${file}, line ${line}: not valid JSON (${cause})${start}.`);
  }
}

/** The first `limit` of the rows that are wanted. The rest of the file is not read. */
export async function* firstRows<T>(
  rows: AsyncIterable<T>,
  limit = Infinity,
  wanted: (row: T) => boolean = () => true,
): AsyncGenerator<T> {
  let taken = 0;
  for await (const row of rows) {
    if (!wanted(row)) continue;
    yield row;
    if (++taken === limit) return;
  }
}

/** Reads the rows through once, so that a bad one is found before any slow work starts. */
export async function countRows<T>(
  file: string,
  rows: AsyncIterable<T>,
  each?: (row: T) => void,
): Promise<number> {
  let count = 0;
  for await (const row of rows) {
    each?.(row);
    count++;
  }
  if (count === 0) throw new Failure(`${file} has no rows, or none that match.`);
  return count;
}
