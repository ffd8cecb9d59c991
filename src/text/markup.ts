import { rewrite, type Rule } from './rewrite';

/** Pairs that dress an answer up and are no part of it. What they hold is the group `inner`. */
const WRAPPERS = [
  /^(\*{1,3})(?<inner>[^*]+)\1$/,
  /^(`+)(?<inner>[^`]+)\1$/,
  /^(\$\$?)(?<inner>(?:[^$\\]|\\[^])+)\1$/,
  /^\\[([](?<inner>(?:[^\\]|\\[^()[\]])+)\\[)\]]$/,
  /^\\(?:boxed|text|textbf|textit|mathrm|mathbf|mbox) ?\{(?<inner>[^{}]*)\}$/,
  /^["“«„「](?<inner>[^"“”«»「」]+)["”»“」]$/,
  /^['‘](?<inner>[^'‘’]+)['’]$/,
  /^<(b|strong|em|code)>(?<inner>[^<]+)<\/\1>$/,
  /^_(?<inner>[^_]+)_$/,
];

const LOOSE_ENDS: Rule[] = [
  // Emphasis that began before the answer, as in "**Answer: 4**". One star stays: A* is a name.
  [/^\*\*(?![^]*\*\*)|\*\*$(?<!\*\*[^]*\*\*)/, ''],
  // An ellipsis is part of the answer, and so is the ! of 5!.
  [/[.,;:。।]$(?<!(?:[.\\]|\\right).)|!$(?<=\p{L}{2}!)/u, ''],
];

/** Markup is only looked for on text this short, which bounds the work on any input. */
const MAX_LENGTH = 1000;
const MAX_LAYERS = 6;

/** An answer without the emphasis, quotes, maths delimiters and punctuation around it. */
export function stripMarkup(answer: string): string {
  let text = answer.trim();
  for (let layer = 0; layer < MAX_LAYERS && text.length <= MAX_LENGTH; layer++) {
    const inner = WRAPPERS.map((wrapper) => wrapper.exec(text)?.groups?.inner).find(Boolean);
    const stripped = (inner ?? rewrite(text, LOOSE_ENDS)).trim();
    if (stripped === text || stripped === '') break;
    text = stripped;
  }
  return text;
}
