/** How providers say why a reply ended. */

const setOf = (byProvider: Record<string, string>) =>
  new Set(Object.values(byProvider).flatMap((reasons) => reasons.split(/\s+/)));

const NORMAL = setOf({
  openAiChat: 'stop tool_calls function_call',
  openAiResponses: 'completed',
  anthropic: 'end_turn stop_sequence tool_use',
  gemini: 'finish_reason_unspecified',
  cohere: 'complete tool_call',
  togetherAndTgi: 'eos eos_token',
  ibm: 'finished',
});

const FILTERED = setOf({
  openAiChat: 'content_filter',
  anthropic: 'refusal',
  gemini: `safety recitation blocklist prohibited_content spii image_safety image_prohibited_content
    image_recitation function_call_filter`,
  bedrock: 'content_filtered guardrail_intervened',
  zAi: 'sensitive',
});

const CUT_OFF = setOf({
  openAiChat: 'length',
  openAiResponses: 'incomplete failed cancelled in_progress queued max_output_tokens',
  anthropic: `max_tokens model_context_window_exceeded pause_turn schema_enforcement_failed
    server_timeout`,
  gemini: `language other no_image image_other malformed_function_call unexpected_tool_call
    too_many_tool_calls continuation`,
  bedrock: 'malformed_model_output malformed_tool_use',
  mistral: 'model_length error',
  cohere: 'timeout',
  deepSeek: 'insufficient_system_resource',
  vllm: 'abort repetition',
  zAi: 'network_error',
});

/** `MAX_TOKENS`, Python's `FinishReason.MAX_TOKENS`, `content-filter` and `content_filter: why` alike. */
function normalised(reason: unknown): string {
  // Gemini's older SDKs give a number, of which 1 is a normal stop.
  if (typeof reason === 'number') return reason > 1 ? 'other' : 'stop';
  if (typeof reason !== 'string') return '';
  const [word = ''] = reason.trim().toLowerCase().split(':', 1);
  return word.replace(/^\w+reason\./, '').replaceAll('-', '_');
}

export function wasFiltered(reason: unknown): boolean {
  return FILTERED.has(normalised(reason));
}

/** Cut off or filtered. */
export function stoppedShort(reason: unknown): boolean {
  return CUT_OFF.has(normalised(reason)) || wasFiltered(reason);
}

const MAX_SHOWN = 64;

/** The reason itself, when it is in none of the lists and so could mean success or failure. */
export function unknownReason(reason: unknown): string | undefined {
  const word = normalised(reason);
  if (!word || NORMAL.has(word) || stoppedShort(reason)) return undefined;
  return String(reason).slice(0, MAX_SHOWN).toWellFormed();
}
