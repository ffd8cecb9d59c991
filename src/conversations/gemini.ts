/** Gemini's parts. Its Python SDK writes their fields in snake case, and the unused ones as null. */
import {
  callPart,
  dataPart,
  fieldsOf,
  stringIn,
  textPart,
  unreadable,
  type Fields,
  type ReadPart,
} from './parts';

export const readGeminiPart: ReadPart = (part, readContent) => {
  if (part.type != null) return undefined;
  if (part.thought) return [];

  const call = part.functionCall ?? part.function_call;
  if (call) return [callPart(fieldsOf(call).name, fieldsOf(call).args)];

  const result = part.functionResponse ?? part.function_response;
  if (result) {
    const { response, parts } = fieldsOf(result);
    return [{ kind: 'result', parts: [...dataPart(response), ...readContent(parts)] }];
  }

  const code = part.executableCode ?? part.executable_code;
  if (code) return [callPart('code_execution', { code: stringIn(fieldsOf(code).code) }, true)];

  const run = part.codeExecutionResult ?? part.code_execution_result;
  if (run) return [{ kind: 'result', parts: textPart(fieldsOf(run).output) }];

  const media = part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data;
  if (media) {
    const type = stringIn(fieldsOf(media).mimeType ?? fieldsOf(media).mime_type);
    if (type.startsWith('image/')) return unreadable('an image', part);
    return unreadable(type.startsWith('audio/') ? 'audio' : 'a file', part);
  }

  // A part may hold nothing but the signature of a thought.
  return part.text == null && (part.thoughtSignature ?? part.thought_signature) ? [] : undefined;
};

/**
 * Whether a candidate stopped short. Gemini has a dozen reasons for that and adds more, so all but
 * a normal stop count. Its older SDKs give the reason as a number, of which 1 is that stop.
 */
export function geminiStoppedShort({ finishReason, finish_reason }: Fields): boolean {
  const reason = finishReason ?? finish_reason;
  if (typeof reason === 'number') return reason > 1;
  return !/^$|(?:^|\.)(?:STOP|FINISH_REASON_UNSPECIFIED)$/i.test(stringIn(reason));
}
