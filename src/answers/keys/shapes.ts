export const setKey = (members: readonly string[]): string =>
  `{${[...new Set(members)].sort().join(',')}}`;

/** A pair and an open interval are written alike, so they share a key. */
export const tupleKey = (members: readonly string[]): string => `(${members.join(',')})`;
