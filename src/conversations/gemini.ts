/** Gemini's parts. Its Python SDK writes their fields in snake case, and the unused ones as null. */
import {
  callPart,
  dataPart,
  fieldsOf,
  mediaPart,
  stringIn,
  textPart,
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
  if (code)
    return [callPart('code_execution', { code: stringIn(fieldsOf(code).code) }, { hosted: true })];

  const run = part.codeExecutionResult ?? part.code_execution_result;
  if (run) return [{ kind: 'result', parts: textPart(fieldsOf(run).output) }];

  const media = part.inlineData ?? part.inline_data ?? part.fileData ?? part.file_data;
  if (media) return mediaPart(fieldsOf(media).mimeType ?? fieldsOf(media).mime_type, part);

  // A part may hold nothing but the signature of a thought.
  return part.text == null && (part.thoughtSignature ?? part.thought_signature) ? [] : undefined;
};
