import { insideAny, spansIn } from './spans';

const TAG = /<(\/?)think(?:ing)?>/g;

/**
 * The part of a reply that is scored and searched: what follows its thinking, even if the opening
 * tag is missing because the chat template wrote it. Null when a block is never closed.
 */
export function afterThinking(text: string): string | null {
  if (!text.includes('think>') && !text.includes('thinking>')) return text;

  const spanAt = insideAny(spansIn(text));
  let isOpen = false;
  let start = 0;
  for (const { 0: tag, 1: slash, index } of text.matchAll(TAG)) {
    const kind = spanAt(index)?.kind;
    // Thinking often leaves a fence unclosed, so a fence cannot hide the end of an open block.
    if (kind === 'code' || (kind === 'fence' && !(isOpen && slash))) continue;
    isOpen = !slash;
    if (slash) start = index + tag.length;
  }
  return isOpen ? null : text.slice(start);
}
