export interface Found {
  answer: string;
  /**
   * Where it matters how it was found. Every character of `code` counts. A few `words`, or one
   * `sentence`, may only be a very short essay, and a `verdict`, a yes or no, may only open one.
   */
  kind?: 'code' | 'words' | 'sentence' | 'verdict';
  /** The rest of the sentence that it was taken from, which may tell it from an equal answer. */
  context?: string;
  /** The key of the fields beside it in JSON, which must be equal too. */
  fields?: string;
}

export const found = (answer: string | null | undefined): Found | null =>
  answer ? { answer } : null;
