import { insideAny, spansIn } from './spans';

/** What opens and closes a model's thinking. */
const MARKERS: Record<string, [opener: string, closer: string]> = {
  'DeepSeek, Qwen, Seed and others': [
    '<(?:\\w{1,10}:)?(?:think|THINK|thinking|thought)>',
    '</(?:\\w{1,10}:)?(?:think|THINK|thinking|thought)>',
  ],
  'the same, as special tokens': ['<\\|think\\|>', '<\\|/think\\|>'],
  Magistral: ['\\[THINK\\]', '\\[/THINK\\]'],
  Kimi: ['◁think▷', '◁/think▷'],
  Command: ['<\\|START_THINKING\\|>', '<\\|END_THINKING\\|>'],
  OpenThinker: ['<\\|begin_of_thought\\|>', '<\\|end_of_thought\\|>'],
  Gemma: ['<\\|channel>thought', '<channel\\|>'],
  'gpt-oss': [
    '<\\|channel\\|>analysis',
    '<\\|channel\\|>final[^<]{0,20}(?:<\\|constrain\\|>\\w{1,20})?<\\|message\\|>',
  ],
  'gpt-oss, from a server that drops special tokens': ['^analysis(?=[A-Z])', 'assistantfinal'],
};

const anyMarker = (side: 0 | 1): string =>
  Object.values(MARKERS)
    .map((pair) => pair[side])
    .join('|');

const MARKER = new RegExp(`(${anyMarker(1)})|${anyMarker(0)}`, 'g');

/**
 * The part of a reply that is scored and searched: what follows its thinking, even if the opening
 * marker is missing because the chat template wrote it. Null when the thinking is never closed.
 */
export function afterThinking(text: string): string | null {
  if (text.search(MARKER) < 0) return text;

  const spanAt = insideAny(spansIn(text));
  let isOpen = false;
  let start = 0;
  for (const { 0: marker, 1: closer, index } of text.matchAll(MARKER)) {
    const kind = spanAt(index)?.kind;
    // Thinking often leaves a fence unclosed, so a fence cannot hide the end of an open block.
    if (kind === 'code' || (kind === 'fence' && !(isOpen && closer))) continue;
    isOpen = !closer;
    if (closer) start = index + marker.length;
  }
  return isOpen ? null : text.slice(start);
}
