/** Reads a message's content into parts, whichever provider's it is, and writes parts as text. */
import { readAiSdkPart } from './ai-sdk';
import { readAnthropicPart } from './anthropic';
import { readBedrockPart } from './bedrock';
import { readGeminiPart } from './gemini';
import { readLangChainPart } from './langchain';
import { partsBesideContent, readOpenAiPart } from './openai';
import { dataPart, isFields, textPart, unreadable, type Fields, type Part } from './parts';

/** The parts of a message, or of an item of OpenAI's Responses API, which has no role. */
export function partsOf(message: Fields): Part[] {
  if (isCommentary(message)) return [];
  if (message.role == null && message.type != null) return readContent([message]);
  const content = message.content ?? message.parts ?? message.text;
  return [...readContent(content), ...partsBesideContent(message)];
}

/** What a model of the Responses API says while it works, which is no part of its answer. */
const isCommentary = ({ phase }: Fields): boolean => phase === 'commentary';

/** Content is text or a list of parts. A tool's result may also be any other data. */
export function readContent(content: unknown): Part[] {
  if (Array.isArray(content)) return content.flatMap(readPart);
  return (isFields(content) ? readKnownPart(content) : undefined) ?? dataPart(content);
}

function readPart(part: unknown): Part[] {
  if (!isFields(part)) return dataPart(part);
  return readKnownPart(part) ?? unreadable('a part of an unknown type', part);
}

/** OpenAI's and Anthropic's take any type with a certain ending, so they come after LangChain's. */
const READERS = [
  readAiSdkPart,
  readLangChainPart,
  readOpenAiPart,
  readAnthropicPart,
  readGeminiPart,
  readBedrockPart,
];

function readKnownPart(part: Fields): Part[] | undefined {
  if (isCommentary(part)) return [];
  for (const read of READERS) {
    const parts = read(part, readContent);
    if (parts) return parts;
  }
  return typeof part.text === 'string' ? textPart(part.text) : undefined;
}

/**
 * The text of the parts that `shown` accepts. `glue` joins neighbouring texts: a person's parts
 * are separate remarks, while a model's may be one sentence that was cut at a citation.
 */
export function textOf(
  parts: readonly Part[],
  glue: string,
  shown: (part: Part) => boolean = () => true,
): string {
  let text = '';
  let previous: Part | undefined;
  for (const part of parts) {
    if (part.kind === 'unreadable') continue;
    if (shown(part)) {
      if (text) text += part.kind === 'text' && previous?.kind === 'text' ? glue : '\n\n';
      text += part.kind === 'result' ? textOf(part.parts, '\n') : part.text;
    }
    previous = part;
  }
  return text;
}
