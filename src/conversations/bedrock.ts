/** The content blocks of Amazon Bedrock's Converse API. Each has one field, which names its kind. */
import { callPart, dataPart, fieldsOf, textPart, unreadable, type ReadPart } from './parts';

export const readBedrockPart: ReadPart = (block, readContent) => {
  const [kind, ...others] = Object.keys(block);
  if (kind === undefined || others.length > 0) return undefined;
  const inner = fieldsOf(block[kind]);
  switch (kind) {
    case 'reasoningContent':
    case 'cachePoint':
      return [];
    case 'toolUse':
      return [callPart(inner.name, inner.input, { hosted: inner.type === 'server_tool_use' })];
    case 'toolResult':
      return [{ kind: 'result', parts: readContent(inner.content) }];
    case 'json':
      return dataPart(block.json);
    case 'citationsContent':
    case 'searchResult':
      return readContent(inner.content);
    case 'guardContent':
      return inner.text ? textPart(fieldsOf(inner.text).text) : unreadable('an image', block);
    case 'image':
      return inner.source ? unreadable('an image', block) : undefined;
    case 'audio':
      return inner.source ? unreadable('audio', block) : undefined;
    case 'document':
    case 'video':
      return inner.source ? unreadable('a file', block) : undefined;
  }
  return undefined;
};
