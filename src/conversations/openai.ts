/** OpenAI's Chat Completions and Responses APIs, and the servers that copy them. */
import {
  callPart,
  fieldsOf,
  freeTextCall,
  isFields,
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
    case 'reference':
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
    case 'audio':
      return unreadable('audio', part);
    case 'file':
    case 'input_file':
    case 'document_url':
      return unreadable('a file', part);
    case 'function_call':
      return [callPart(nameOf(part), part.arguments)];
    case 'custom_tool_call':
      return [freeTextCall(nameOf(part), part.input)];
  }
  if (type.endsWith('_call_output')) return [{ kind: 'result', parts: readContent(part.output) }];
  return type.endsWith('_call') ? builtInCall(part, type.slice(0, -'_call'.length)) : undefined;
};

/** What a Chat Completions message holds beside its `content`. */
export function partsBesideContent(message: Fields): Part[] {
  const calls = listIn(message.tool_calls ?? message.toolCalls).map(fieldsOf);
  // The older form of a single call.
  if (message.function_call) calls.push({ function: message.function_call });
  const audio = fieldsOf(message.audio);
  return [
    ...textPart(message.refusal, 'refusal'),
    ...(message.audio ? [...textPart(audio.transcript), ...unreadable('audio', audio)] : []),
    ...calls.flatMap(listedCall),
  ];
}

/** OpenAI puts the name and the arguments under `function`. LangChain and others put them at the top. */
function listedCall(call: Fields): Part[] {
  if (isFields(call.custom)) return [freeTextCall(nameOf(call.custom), call.custom.input)];
  const called = fieldsOf(call.function ?? call);
  const name = 'name' in called ? called.name : called.toolName;
  const input = called.arguments ?? called.args ?? called.input ?? called.parameters;
  // Arguments under a key that is not known must not read as none.
  const isKnown = name !== undefined && (input != null || !Object.values(called).some(isFields));
  return isKnown ? [callPart(name, input)] : unreadable('a call of an unknown shape', call);
}

const nameOf = ({ namespace, name }: Fields): string =>
  [namespace, name].map(stringIn).filter(Boolean).join('.');

/** One of OpenAI's own tools. The caller has to run it only when it has a `call_id` to answer. */
function builtInCall(item: Fields, tool: string): Part[] {
  const { name, action, actions, operation, queries, code, output } = item;
  const input = item.arguments ??
    action ??
    actions ??
    operation ??
    queries ?? { code: code ?? null };
  const call = callPart(name ?? tool, input, { hosted: !item.call_id, builtIn: true });
  return output ? [call, { kind: 'result', parts: textPart(output) }] : [call];
}
