import { fencesIn } from '../answers/finding/code';

/** Inline code is matched too, so that a tag inside it is passed over. */
const TAG = /`[^`\n]*`|<(\/?)think(?:ing)?>/g;

/**
 * The part of a reply that is scored and searched: what follows its thinking, even if the opening
 * tag is missing because the chat template wrote it. Null when a block is never closed.
 */
export function afterThinking(text: string): string | null {
  if (!text.includes('think>') && !text.includes('thinking>')) return text;

  const fences = fencesIn(text);
  let fence = fences.next().value;
  let isOpen = false;
  let start = 0;
  for (const { 0: tag, 1: slash, index } of text.matchAll(TAG)) {
    if (slash === undefined) continue;
    while (fence && fence.end <= index) fence = fences.next().value;
    const isInFence = fence !== undefined && fence.start <= index;
    // Thinking often leaves a fence unclosed, so a fence cannot hide the end of an open block.
    if (isInFence && !(isOpen && slash)) continue;
    isOpen = !slash;
    if (slash) start = index + tag.length;
  }
  return isOpen ? null : text.slice(start);
}
