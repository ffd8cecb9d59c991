/** How providers say that a reply was cut off or filtered. Any other reason is a normal end. */
const STOPPED_SHORT = new Set(
  Object.values({
    openAiChat: 'length content_filter',
    openAiResponses: 'incomplete failed cancelled in_progress queued max_output_tokens',
    anthropic: 'max_tokens model_context_window_exceeded pause_turn refusal',
    gemini: `safety recitation language other blocklist prohibited_content spii no_image image_safety
      image_prohibited_content image_recitation image_other malformed_function_call
      unexpected_tool_call too_many_tool_calls`,
    bedrock: 'content_filtered guardrail_intervened',
    mistral: 'model_length error',
    deepSeek: 'insufficient_system_resource',
    vllm: 'abort',
  }).flatMap((reasons) => reasons.split(/\s+/)),
);

/** Case and dashes do not matter: `MAX_TOKENS`, or the AI SDK's `content-filter`. */
export function stoppedShort(reason: unknown): boolean {
  return (
    typeof reason === 'string' &&
    STOPPED_SHORT.has(reason.trim().toLowerCase().replaceAll('-', '_'))
  );
}
