/**
 * One stand-in for OpenAI's, Anthropic's, Gemini's and Bedrock's APIs. Asked for the price of three pencils,
 * it first calls the tool `price`, and given the result it answers in turn with each of `ANSWERS`.
 */
import type { Handler } from './upstream';

export const QUESTION = 'What do 3 pencils cost?';
export const PRICE = 'A pencil costs 12 cents.';

/** Only the second is right. The third was cut off, and would otherwise side with the first. */
export const ANSWERS = [
  '3 * 12 = 38.\n\nThe answer is 38.',
  '3 * 12 = 36.\n\nThe answer is 36.',
  '12 * 3 = 36.\n\nThe answer is 38',
];

const INPUT = { item: 'pencil', currency: 'usd' };

export function providers(): Handler {
  let answered = 0;
  return ({ path, body }) => {
    const hasResult = JSON.stringify(body).includes(PRICE);
    const count = body.n ?? body.generationConfig?.candidateCount ?? 1;
    const replies = Array.from({ length: count }, () => {
      const turn = hasResult ? answered++ % ANSWERS.length : -1;
      return { text: ANSWERS[turn], cut: turn === 2 };
    });
    if (path.endsWith('/chat/completions')) return chatCompletion(replies);
    if (path.endsWith('/responses')) return response(replies[0]);
    if (path.endsWith('/converse')) return bedrockResponse(replies[0]);
    return path.endsWith('/messages') ? anthropicMessage(replies[0]) : geminiResponse(replies);
  };
}

const chatCompletion = (replies) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion',
  created: 1,
  model: 'gpt',
  usage: { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 },
  choices: replies.map(({ text, cut }, index) => ({
    index,
    message: {
      role: 'assistant',
      content: text ?? null,
      refusal: null,
      annotations: [],
      tool_calls: text
        ? undefined
        : [
            {
              id: `call_${index}`,
              type: 'function',
              function: { name: 'price', arguments: JSON.stringify(INPUT, null, index) },
            },
          ],
    },
    logprobs: null,
    finish_reason: cut ? 'length' : text ? 'stop' : 'tool_calls',
  })),
});

const response = ({ text, cut }) => ({
  id: 'resp_1',
  object: 'response',
  created_at: 1,
  usage: { input_tokens: 10, output_tokens: 10 },
  model: 'gpt',
  status: cut ? 'incomplete' : 'completed',
  incomplete_details: cut ? { reason: 'max_output_tokens' } : null,
  text: { format: { type: 'text' } },
  output: [
    { id: 'rs_1', type: 'reasoning', summary: [], encrypted_content: 'opaque' },
    text
      ? {
          id: 'msg_1',
          type: 'message',
          role: 'assistant',
          status: cut ? 'incomplete' : 'completed',
          content: [{ type: 'output_text', text, annotations: [], logprobs: [] }],
        }
      : {
          id: 'fc_1',
          type: 'function_call',
          call_id: 'call_1',
          name: 'price',
          arguments: JSON.stringify(INPUT),
          status: 'completed',
        },
  ],
});

const anthropicMessage = ({ text, cut }) => ({
  id: 'msg_1',
  type: 'message',
  role: 'assistant',
  model: 'claude',
  content: [
    { type: 'thinking', thinking: 'The answer is 7.', signature: 'opaque' },
    text
      ? { type: 'text', text, citations: null }
      : { type: 'tool_use', id: 'toolu_1', name: 'price', input: INPUT },
  ],
  stop_reason: cut ? 'max_tokens' : text ? 'end_turn' : 'tool_use',
  stop_sequence: null,
  usage: { input_tokens: 10, output_tokens: 10 },
});

const bedrockResponse = ({ text, cut }) => ({
  output: {
    message: {
      role: 'assistant',
      content: [
        { reasoningContent: { reasoningText: { text: 'The answer is 7.' } } },
        text ? { text } : { toolUse: { toolUseId: 'tooluse_1', name: 'price', input: INPUT } },
      ],
    },
  },
  stopReason: cut ? 'max_tokens' : text ? 'end_turn' : 'tool_use',
  usage: { inputTokens: 10, outputTokens: 10, totalTokens: 20 },
});

const geminiResponse = (replies) => ({
  modelVersion: 'gemini',
  candidates: replies.map(({ text, cut }, index) => ({
    index,
    content: {
      role: 'model',
      parts: [
        { text: 'The answer is 7.', thought: true },
        text
          ? { text }
          : { functionCall: { name: 'price', args: INPUT }, thoughtSignature: 'b3A=' },
      ],
    },
    finishReason: cut ? 'MAX_TOKENS' : 'STOP',
  })),
});
