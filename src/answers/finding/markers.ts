/** The places where a reply announces its answer. */
import { anyOf } from '../../text/rewrite';
import { AFTER_ANSWER, ANSWER, BEFORE_ANSWER, IS, IS_UNSPACED, THEREFORE } from './words';

export interface Marker {
  start: number;
  /** Where the answer follows. */
  end: number;
  /** "Final answer:" is a label, and "the answer is" a phrase. */
  kind: 'label' | 'phrase';
  /** It starts its sentence. "Source of the answer:" and "in hex the answer is" do not. */
  leads: boolean;
  /** A word such as "therefore" brings it in. */
  concludes: boolean;
}

/** The "(b)" or "2" of a question's part. */
export const PART = String.raw`(?:(?:part|question|problem|q) ?\(?(?:[a-h]|\d{1,2})\)?[.:]?|\(?(?:[a-h]|[ivx]{1,3})\)|\(\d\))`;

const NOUN = String.raw`${ANSWER}(?:,? ${AFTER_ANSWER},?){0,2}(?: (?:to |for )?(?:${PART}|\d(?=:)))?[*_}]{0,3}`;

const MARKER = new RegExp(
  [
    `${NOUN}(?:${[
      `(?<colon> ?[:：】]| [—–](?= ))`,
      String.raw`(?<heading> ?=|(?=[ \t]{0,4}\r?\n))`,
      ` ${IS}(?![a-zà-ÿ])|${IS_UNSPACED}`,
      // Hindi puts its verb last.
      '(?<=उत्तर)(?= [^\\n]{1,40} है)',
    ].join('|')})`,
    '答[:：]|故选',
    // A line of "#### 18", as GSM8K taught. Between blank lines, it is a heading.
    String.raw`####(?= {0,2}-?\$?\d[\d,./]{0,40}(?: [a-z]{1,20})?\.? {0,9}(?:\n(?!\n)|\s{0,20}$|(?<=[^\n]\n####.{1,60})\n))`,
    // Before anything but a value, these are ordinary prose.
    String.raw`(?:final result is|(?:actually|wait),? it(?: is|'s| should be))(?= (?:-?\d|[$(\\]))`,
  ].join('|'),
  'gi',
);

const SUPPOSING = anyOf(`if whether unless suppose assume assuming maybe perhaps check(?:ing)?
  verify(?:ing)? (?:not|n't)~(?:think|sure|mean) (?:many|some|people|might|may|often)~(?:think|say|believe|guess)`);
const ANOTHER = anyOf(`wrong incorrect your each no an this that possible previous original initial
  alternative draft`);
/** What precedes an answer that is supposed, checked or denied, and not given. */
const NOT_ASSERTED = new RegExp(
  String.raw`\b(?:${SUPPOSING}(?: that)? (?:the|our|my)(?: final| correct)?|${ANOTHER}) $|[a-z]_$`,
  'i',
);

/** What may lead up to "answer" in its own sentence, beside markup and numbers. */
const LEAD_UP = new RegExp(
  String.raw`\\[a-z]+|${PART}|${THEREFORE.source}|(?:${BEFORE_ANSWER}|and)(?![a-z])`,
  'giu',
);

const MAX_MARKERS = 12;
const CONTEXT = 48;

/** The last markers in a text, in order. */
export function markersIn(text: string): Marker[] {
  const last = [...text.matchAll(MARKER)].slice(-MAX_MARKERS);
  // Each is read to the end of its line, so a line keeps only its first and its last two.
  const lineOf = last.map(({ index }) => text.lastIndexOf('\n', index));
  const kept = last.filter(
    (_, at) => lineOf[at - 1] !== lineOf[at] || lineOf[at + 2] !== lineOf[at],
  );
  return kept.flatMap(({ 0: marker, index, groups }) => {
    const before = text.slice(Math.max(0, index - CONTEXT), index);
    const sentence = before.slice(before.search(/[^\n.!?;。！；]*$/));
    const leads =
      /^(?:#|actually|wait)/i.test(marker) || !/\p{L}/u.test(sentence.replace(LEAD_UP, ''));
    // Without a colon, a label must start its line: `answer = 0` in a sentence is only code.
    const isStray = groups?.heading !== undefined && (!leads || before.endsWith('`'));
    if (isStray || NOT_ASSERTED.test(before)) return [];

    const hasColon = (groups?.colon ?? groups?.heading) !== undefined || /^#|[:：]$/.test(marker);
    const isFinal = /final $/i.test(before);
    return {
      start: index,
      end: index + marker.length,
      kind: hasColon || isFinal ? 'label' : 'phrase',
      leads: leads || isFinal,
      concludes: THEREFORE.test(sentence),
    };
  });
}
