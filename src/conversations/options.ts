/** The options of a multiple-choice question. */

export const letterAt = (index: number): string => String.fromCharCode(65 + index);

const OWN_LETTER = /^\s*[([（]?([A-Z])(?:[)\]）．、]|[.:](?=\s))[.:]?\s*(?=\S)/i;

/** Options that come as `A. Sydney`, `B. Canberra` lose those letters, which are ours to give. */
export function withoutOwnLetters(options: readonly string[]): readonly string[] {
  const labels = options.map((option) => OWN_LETTER.exec(option));
  const areLettered = labels.every((label, index) => label?.[1]!.toUpperCase() === letterAt(index));
  return areLettered ? options.map((option, at) => option.slice(labels[at]![0].length)) : options;
}
