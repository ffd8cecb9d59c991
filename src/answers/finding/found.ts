export interface Found {
  answer: string;
  /**
   * Where it matters how it was found. Every character of `code` counts. A reply that is nothing
   * but a few `words`, or one `sentence`, may only be a very short essay.
   */
  kind?: 'code' | 'words' | 'sentence';
}

export const found = (answer: string | null | undefined): Found | null =>
  answer ? { answer } : null;
