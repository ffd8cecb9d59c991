/** What grouping and grading know of an answer. */
export interface Forms {
  /** Keeps all that could tell the answer from another. Answers with one key vote together. */
  key: string;
  /** The keys that it would have with a unit, a name or a qualifier left out: `12` for `12 cm`. */
  shorter: string[];
  /** The keys of what it could also be read as: the pair `(3, 4)` for the list `3, 4`. */
  aliases: string[];
  /** The words that say what a number counts, such as `eggs`. */
  counted?: string;
}

export const onlyKey = (key: string): Forms => ({ key, shorter: [], aliases: [] });
