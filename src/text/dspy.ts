/** The fields of a reply in DSPy's format, each under a mark such as `[[ ## answer ## ]]`. */
export function dspyFieldsIn(text: string): Record<string, string> {
  const fields = text
    .split('[[ ## ')
    .slice(1)
    .map((section) => section.split(' ## ]]', 2).map((part) => part.trim()));
  // The last mark, `completed`, has no value.
  return Object.fromEntries(fields.filter(([, value]) => value)) as Record<string, string>;
}
