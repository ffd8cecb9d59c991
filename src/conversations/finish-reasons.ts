/** How providers say that a reply ended early. Any other reason is a normal end. */

const setOf = (byProvider: Record<string, string>) =>
  new Set(Object.values(byProvider).flatMap((reasons) => reasons.split(/\s+/)));

const FILTERED = setOf({
  openAiChat: 'content_filter',
  anthropic: 'refusal',
  gemini: `safety recitation blocklist prohibited_content spii image_safety image_prohibited_content
    image_recitation`,
  bedrock: 'content_filtered guardrail_intervened',
});

const CUT_OFF = setOf({
  openAiChat: 'length',
  openAiResponses: 'incomplete failed cancelled in_progress queued max_output_tokens',
  anthropic: 'max_tokens model_context_window_exceeded pause_turn',
  gemini: `language other no_image image_other malformed_function_call unexpected_tool_call
    too_many_tool_calls`,
  mistral: 'model_length error',
  deepSeek: 'insufficient_system_resource',
  vllm: 'abort',
});

/** Case and dashes do not matter: `MAX_TOKENS`, or the AI SDK's `content-filter`. */
const normalised = (reason: unknown): string =>
  typeof reason === 'string' ? reason.trim().toLowerCase().replaceAll('-', '_') : '';

export function wasFiltered(reason: unknown): boolean {
  return FILTERED.has(normalised(reason));
}

/** Cut off or filtered. */
export function stoppedShort(reason: unknown): boolean {
  return CUT_OFF.has(normalised(reason)) || wasFiltered(reason);
}
