import { anyOf } from '../rewrite';

/** A place where a reply announces its answer, which follows at `end`. */
export interface Marker {
  end: number;
  /** `<answer>`, a JSON field, a label such as "Final answer:", or a passing "the answer is". */
  kind: 'tag' | 'field' | 'label' | 'phrase';
}

/** "Answer" in the major languages, with the words that may follow it and leave it the same noun. */
const ANSWER = anyOf(String.raw`
  answers? respuesta resposta réponse risposta antwort antwoord odpowiedź ответ відповідь cevap
  jawaban(?:nya)? đáp.án उत्तर الإجابة الجواب 答案 答え 回答 解答 正解 정답 답`);
const QUALIFIER = anyOf(String.raw`
  finale? definitiva correcta correcte correta corretta akhir النهائية الصحيحة choice option here
  therefore thus then (?:to|for).(?:the|this|your|our).(?:question|problem|puzzle|riddle)`);
const IS = anyOf(String.raw`
  is are (?:should|must|would|will).be es é est è ist lautet to adalah là هي هو है`);
const IS_UNSPACED = anyOf('(?:应该|就)?[是为為选] は 은 는');

/** A last line of `#### 18`, as GSM8K taught. Anywhere else it is a heading. */
const GSM8K = String.raw`####(?= {0,2}-?\$?\d[\d,./]{0,40}(?: [a-z]{1,20})?\.?\s{0,20}(?:$|<))`;

const STRESS = String.raw`[*_"}]{0,3}`;
const MARKER = new RegExp(
  [
    String.raw`${ANSWER}(?:,? ${QUALIFIER},?){0,2}${STRESS}(?:` +
      String.raw`(?<label> ?[:：=]| [—–](?= )|(?=[ \t]{0,4}\r?\n))| ${IS}(?![a-zà-ÿ])|${IS_UNSPACED})`,
    String.raw`<answer>|${GSM8K}|答[:：]|故选`,
  ].join('|'),
  'gi',
);

/** What precedes an answer that is supposed, denied or asked for, and not given. */
const NOT_ASSERTED = new RegExp(
  String.raw`\b(?:${anyOf("if whether unless suppose assume assuming maybe perhaps (?:not|n't).(?:think|sure|mean)")}(?: that)? (?:the|our|my)(?: final| correct)?|` +
    String.raw`${anyOf('wrong incorrect your each no an possible previous original initial')}) $`,
  'i',
);
/** Without a colon, a label must start its line: "Let us check the answer" is no heading. */
const HEADING = /(?:^|\n)[\s#*_\d.]*(?:(?:the )?final |correct |最终)?$/i;

const MAX_MARKERS = 12;
const CONTEXT = 40;

/** The last markers in a text, latest first. */
export function markersIn(text: string): Marker[] {
  const markers: Marker[] = [];
  for (const match of [...text.matchAll(MARKER)].slice(-MAX_MARKERS).reverse()) {
    const before = text.slice(Math.max(0, match.index - CONTEXT), match.index);
    const isLoose = ['', '='].includes(match.groups?.label?.trim() ?? ':');
    if (NOT_ASSERTED.test(before) || (isLoose && !HEADING.test(before))) continue;
    markers.push({ end: match.index + match[0].length, kind: kindOf(match, before) });
  }
  return markers;
}

function kindOf(match: RegExpExecArray, before: string): Marker['kind'] {
  if (match[0].startsWith('<')) return 'tag';
  if (match[0].endsWith('":')) return 'field';
  const isLabel = match.groups?.label !== undefined || /^#|[:：]$/.test(match[0]);
  return isLabel || /final $/i.test(before) ? 'label' : 'phrase';
}
