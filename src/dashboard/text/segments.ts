/** Finds the maths and the code in what a user or a model wrote. */

export interface Segment {
  kind: 'text' | 'code' | 'inline' | 'display';
  /** As written, delimiters included. */
  source: string;
  body: string;
}

/** Bodies are bounded, so that many openers with no closer do not take quadratic time. */
const SPAN = new RegExp(
  [
    /(?<code>```[^]{0,20000}?```|`[^`\n]{1,500}`)/,
    /\$\$(?<dollars>[^]{1,2000}?)\$\$/,
    /\\\[(?<brackets>[^]{1,2000}?)\\\]/,
    /(?<environment>\\begin\{(?<name>equation\*?|align\*?|gather\*?)\}[^]{1,2000}?\\end\{\k<name>\})/,
    /\\\((?<parentheses>[^]{1,2000}?)\\\)/,
    /\\[\\$]/,
    // Pandoc's rule, which leaves "$5 and $7" alone: no space just inside, and no digit just after.
    /\$(?<dollar>(?!\s)(?:\\.|[^\\$\n]){1,2000})(?<!\s)\$(?!\d)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

export function segmentsOf(text: string): Segment[] {
  const segments: Segment[] = [];
  let end = 0;
  const addText = (until: number) => {
    const source = text.slice(end, until);
    if (source) segments.push({ kind: 'text', source, body: source.replaceAll('\\$', '$') });
  };
  for (const { 0: source, index, groups } of text.matchAll(SPAN)) {
    const { code, dollars, brackets, environment, parentheses, dollar } = groups!;
    const display = dollars ?? brackets ?? environment;
    const body = code ?? display ?? parentheses ?? dollar;
    if (body === undefined) continue;
    addText(index);
    segments.push({ kind: code ? 'code' : display ? 'display' : 'inline', source, body });
    end = index + source.length;
  }
  addText(text.length);
  return segments;
}
