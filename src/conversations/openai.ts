/** OpenAI's Chat Completions and Responses APIs, and the servers that copy them. */
import {
  callPart,
  fieldsOf,
  listIn,
  stringIn,
  textPart,
  unreadable,
  type Fields,
  type Part,
  type ReadPart,
} from './parts';

/** A content part of either API, or an item of the Responses API. */
export const readOpenAiPart: ReadPart = (part, readContent) => {
  const type = stringIn(part.type);
  switch (type) {
    case 'reasoning':
    case 'compaction':
      return [];
    case 'message':
      return readContent(part.content);
    case 'refusal':
      return textPart(part.refusal, 'refusal');
    case 'image_url':
    case 'input_image':
    case 'computer_screenshot':
    case 'image_generation_call':
      return unreadable('an image', part);
    case 'input_audio':
    case 'output_audio':
      return unreadable('audio', part);
    case 'file':
    case 'input_file':
      return unreadable('a file', part);
    case 'function_call':
      return [callPart(nameOf(part), part.arguments)];
    case 'custom_tool_call':
      return [freeTextCall(part)];
  }
  if (type.endsWith('_call_output')) return [{ kind: 'result', parts: readContent(part.output) }];
  return type.endsWith('_call') ? builtInCall(part, type.slice(0, -'_call'.length)) : undefined;
};

/** What a Chat Completions message holds beside its `content`. */
export function partsBesideContent(message: Fields): Part[] {
  const calls = listIn(message.tool_calls).map(fieldsOf);
  // The older form of a single call.
  if (message.function_call) calls.push({ function: message.function_call });
  const audio = fieldsOf(message.audio);
  return [
    ...textPart(message.refusal, 'refusal'),
    ...(message.audio ? [...textPart(audio.transcript), ...unreadable('audio', audio)] : []),
    ...calls.map((call) => {
      if (call.custom) return freeTextCall(fieldsOf(call.custom));
      const { name, arguments: input } = fieldsOf(call.function);
      return callPart(name, input);
    }),
  ];
}

const nameOf = ({ namespace, name }: Fields): string =>
  [namespace, name].map(stringIn).filter(Boolean).join('.');

/** A custom tool takes any text, so its argument is that text as a JSON string. */
const freeTextCall = (call: Fields): Part =>
  callPart(nameOf(call), JSON.stringify(stringIn(call.input)));

/** One of OpenAI's own tools. The caller has to run it only when it has a `call_id` to answer. */
function builtInCall(item: Fields, tool: string): Part[] {
  const { name, action, actions, operation, queries, code, output } = item;
  const input = item.arguments ??
    action ??
    actions ??
    operation ??
    queries ?? { code: code ?? null };
  const call = callPart(name ?? tool, input, !item.call_id);
  return output ? [call, { kind: 'result', parts: textPart(output) }] : [call];
}
