import { anyOf } from '../../text/rewrite';

/** A place where a reply announces its answer, which follows at `end`. */
export interface Marker {
  end: number;
  /** `<answer>`, a JSON field, a label such as "Final answer:", or a passing "the answer is". */
  kind: 'tag' | 'field' | 'label' | 'phrase';
}

const ANSWER = anyOf(`answers? respuesta resposta réponse risposta antwort antwoord odpowiedź ответ
  відповідь cevap jawaban(?:nya)? đáp~án उत्तर الإجابة الجواب 答案 答え 回答 解答 正解 정답 답`);
/** What may come between "answer" and "is". */
const QUALIFIER =
  anyOf(`finale? definitiva correcta correcte correta corretta akhir النهائية الصحيحة
  choice option here therefore thus then (?:to|for)~(?:the|this|your|our)~(?:question|problem|riddle)`);
const NOUN = `${ANSWER}(?:,? ${QUALIFIER},?){0,2}[*_"}]{0,3}`;

const IS = anyOf('is are (?:should|must|would|will)~be es é est è ist lautet to adalah là هي هو है');
const IS_UNSPACED = anyOf('(?:应该|就)?[是为為选] は 은 는');
const BEFORE_VALUE = String.raw`(?= (?:-?\d|[$(\\]))`;

const MARKER = new RegExp(
  [
    `${NOUN}(?:${[
      `(?<colon> ?[:：]| [—–](?= ))`,
      String.raw`(?<heading> ?=|(?=[ \t]{0,4}\r?\n))`,
      ` ${IS}(?![a-zà-ÿ])|${IS_UNSPACED}`,
    ].join('|')})`,
    '<answer>|答[:：]|故选',
    // A last line of "#### 18", as GSM8K taught. Anywhere else it is a Markdown heading.
    String.raw`####(?= {0,2}-?\$?\d[\d,./]{0,40}(?: [a-z]{1,20})?\.?\s{0,20}(?:$|<))`,
    // Before anything but a value, these are ordinary prose.
    `(?:final result is|(?:actually|wait),? it(?: is|'s| should be))${BEFORE_VALUE}`,
  ].join('|'),
  'gi',
);

const SUPPOSING = anyOf(`if whether unless suppose assume assuming maybe perhaps check(?:ing)?
  verify(?:ing)? (?:not|n't)~(?:think|sure|mean)`);
const ANOTHER = anyOf('wrong incorrect your each no an possible previous original initial');
/** What precedes an answer that is supposed, checked or denied, and not given. */
const NOT_ASSERTED = new RegExp(
  String.raw`\b(?:${SUPPOSING}(?: that)? (?:the|our|my)(?: final| correct)?|${ANOTHER}) $`,
  'i',
);
/** Without a colon, a label must start its line: `answer = 0` in a sentence is only code. */
const LINE_START = /(?:^|\n)[\s#*_\d.]*(?:(?:the )?final |correct |最终)?$/i;

const MAX_MARKERS = 12;
const CONTEXT = 40;

/** The last markers in a text, latest first. */
export function markersIn(text: string): Marker[] {
  const markers: Marker[] = [];
  for (const match of [...text.matchAll(MARKER)].slice(-MAX_MARKERS).reverse()) {
    const before = text.slice(Math.max(0, match.index - CONTEXT), match.index);
    const isStray = match.groups?.heading !== undefined && !LINE_START.test(before);
    if (isStray || NOT_ASSERTED.test(before)) continue;
    markers.push({ end: match.index + match[0].length, kind: kindOf(match, before) });
  }
  return markers;
}

function kindOf({ 0: marker, groups }: RegExpExecArray, before: string): Marker['kind'] {
  if (marker.startsWith('<')) return 'tag';
  if (marker.endsWith('":')) return 'field';
  const isLabel = (groups?.colon ?? groups?.heading) !== undefined || /^#|[:：]$/.test(marker);
  return isLabel || /final $/i.test(before) ? 'label' : 'phrase';
}
