/** The Vercel AI SDK: the parts of its model and UI messages, and the result of `generateText`. */
import {
  callPart,
  dataPart,
  fieldsOf,
  isFields,
  listIn,
  mediaPart,
  stringIn,
  type Fields,
  type Part,
  type ReadContent,
  type ReadPart,
} from './parts';

export const readAiSdkPart: ReadPart = (part, readContent) => {
  const type = stringIn(part.type);
  if (/^(?:step-start|source(?:-\w+)?|data-.+|tool-approval-\w+)$/.test(type)) return [];
  if (
    fieldsOf(fieldsOf(part.providerMetadata ?? part.providerOptions).openai).phase === 'commentary'
  )
    return [];
  if (/^(?:file|media|(?:file|image)-[\w-]+)$/.test(type)) return mediaPart(part.mediaType, part);

  const hosted = part.providerExecuted === true;
  if (type === 'tool-call') {
    const call = callPart(part.toolName, part.input ?? part.args, { hosted });
    // The SDK has checked the arguments against the tool's schema.
    return [
      part.invalid ? { ...call, flaw: call.flaw ?? 'makes a call that its SDK refused' } : call,
    ];
  }
  if (type === 'tool-result' || type === 'tool-error')
    return [
      { kind: 'result', parts: outputOf(part.output ?? part.result ?? part.error, readContent) },
    ];

  // A UI message holds a call and its result in one part, whose type names the tool.
  if (!/^tool-|^dynamic-tool$/.test(type) || part.state === undefined) return undefined;
  const call = callPart(part.toolName ?? type.slice('tool-'.length), part.input, { hosted });
  const output = dataPart(part.output ?? part.errorText);
  return output.length > 0 ? [call, { kind: 'result', parts: output }] : [call];
};

/** In a message, a tool's output is `{ type, value }`. In a result it is what the tool returned. */
function outputOf(output: unknown, readContent: ReadContent): Part[] {
  const { type, value } = fieldsOf(output);
  if (typeof type !== 'string' || value === undefined) return dataPart(output);
  return type === 'content' ? readContent(value) : dataPart(value);
}

/** As JSON, a result is little more than its steps: one for each call to the model. */
export function isAiSdkResult({ steps }: Fields): boolean {
  return 'finishReason' in fieldsOf(listIn(steps).at(-1));
}

/** A result's last step is its reply. The tools of the steps before it have already run. */
export function lastStepOf(result: Fields): Fields {
  const step = fieldsOf(listIn(result.steps).at(-1));
  const { finishReason, rawFinishReason, response } = step;
  return {
    ...step,
    model: fieldsOf(response).modelId,
    // The SDK says `other` for any reason that it does not know, and for none.
    finishReason: finishReason === 'other' ? (rawFinishReason ?? 'unknown') : finishReason,
  };
}

/** The same for the parts of a UI message. */
export function lastStepIn(parts: readonly unknown[]): readonly unknown[] {
  return parts.slice(parts.findLastIndex((part) => fieldsOf(part).type === 'step-start') + 1);
}

/** Each step also holds the HTTP exchange, with the provider's headers and every image in the chat. */
export function withoutHttpExchanges<T>(candidate: T): T {
  if (!isFields(candidate) || !isAiSdkResult(candidate)) return candidate;
  const bare = ({ request, response, ...rest }: Fields): Fields => ({
    ...rest,
    response: { modelId: fieldsOf(response).modelId },
  });
  const { request, response, ...result } = candidate;
  return { ...result, steps: listIn(result.steps).map((step) => bare(fieldsOf(step))) } as T;
}
