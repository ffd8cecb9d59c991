/** Measures JSON without building it: 8 MB of brackets would take hundreds of megabytes to parse. */

export interface JsonSize {
  /** How many lists and objects lie one within another. */
  depth: number;
  /** Strings, numbers, lists, objects and so on, and the names in the objects. */
  values: number;
}

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  new TextEncoder().encode('"\\,:[]{}');

/** Of UTF-8 `bytes`. An empty list or object counts twice, and what is not JSON gets some size too. */
export function sizeOfJson(bytes: Uint8Array): JsonSize {
  const size = { depth: 0, values: 1 };
  for (let at = 0, depth = 0; at < bytes.length; at++) {
    switch (bytes[at]) {
      case QUOTE:
        while (++at < bytes.length && bytes[at] !== QUOTE) if (bytes[at] === BACKSLASH) at++;
        break;
      case OPEN_LIST:
      case OPEN_OBJECT:
        size.depth = Math.max(size.depth, ++depth);
        size.values++;
        break;
      case CLOSE_LIST:
      case CLOSE_OBJECT:
        depth--;
        break;
      case COMMA:
      case COLON:
        size.values++;
    }
  }
  return size;
}
