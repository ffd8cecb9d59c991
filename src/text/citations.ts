/** `[1]`, `[^2]`, `[1, 3]`, `[doc2]` or `[Source 4](url)`. */
const MARK = String.raw`\[(?:\^|(?:[Dd]oc(?:ument)?|[Ss]ource|[Rr]ef|cite):? ?)?\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,9}\](?:\([^ ()]+\))?`;

/** A mark follows words. It is not the index of `a[1]`, nor the list of `x = [1]` or of "it is [1, 2]". */
const CITATIONS = new RegExp(
  String.raw`(?= ?\[)(?<=[\p{L}\d%)*.] |[.%*]|\d \p{L}{2,20}|\p{Lu}\p{Ll}{2,20})(?<!\b(?:is|are|be|and|or|in|on|interval|range|list|array|returns?|prints?|\p{L}) )(?: ?${MARK}){1,9}(?=[.,;*]| \p{Ll}|$)| ?【\d[^】]{0,40}】| \((?:[Ss]ee |[Ss]ource\b|pp?\. )[^()]{0,80}\)`,
  'gu',
);

/** One sentence, without the marks that point to its sources. */
export const withoutCitations = (sentence: string): string => sentence.replace(CITATIONS, '');
