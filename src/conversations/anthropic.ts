/** The content blocks of Anthropic's Messages API. */
import { callPart, fieldsOf, stringIn, textPart, unreadable, type ReadPart } from './parts';

export const readAnthropicPart: ReadPart = (block, readContent) => {
  const type = stringIn(block.type);
  switch (type) {
    case 'thinking':
    case 'redacted_thinking':
      return [];
    case 'image':
      return unreadable('an image', block);
    case 'document': {
      const source = fieldsOf(block.source);
      if (source.type === 'content') return readContent(source.content);
      return source.type === 'text' ? textPart(source.data) : unreadable('a file', block);
    }
    case 'search_result':
      return readContent(block.content);
    case 'web_search_result':
      // The page itself comes encrypted.
      return textPart(`${stringIn(block.title)} ${stringIn(block.url)}`);
  }
  // `server_tool_use` and `mcp_tool_use` are run by Anthropic, and each has its kind of result.
  if (type.endsWith('tool_use'))
    return [callPart(block.name, block.input, { hosted: type !== 'tool_use' })];
  if (type.endsWith('tool_result')) return [{ kind: 'result', parts: readContent(block.content) }];
  return undefined;
};
