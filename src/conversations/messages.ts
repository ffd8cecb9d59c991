/** The little that is checked of a provider's objects before they are read. */
import * as z from 'zod';
import { listOf } from '../lib/validation';
import { isNestedTooDeeply, MAX_DEPTH } from '../text/json';
import { SPEAKERS, type Role } from './turns';

/** An object that may have any fields beside those of `shape`, since providers add them. */
export const providerObject = <T extends z.ZodRawShape>(shape: T) =>
  z
    .looseObject(shape)
    .refine((value) => !isNestedTooDeeply(value), `is nested more than ${MAX_DEPTH} levels deep`);

/** Any object, so that the SDKs' own types fit. */
export type Message = object;

export const Message: z.ZodType<Message> = providerObject({
  role: z.enum(Object.keys(SPEAKERS) as Role[]).nullish(),
  content: z
    .union([z.string(), z.array(z.unknown())], 'expected a string or a list of parts')
    .nullish(),
  parts: z
    .array(z.unknown())
    .nullish()
    .describe("Gemini's content, or that of the AI SDK's UI message."),
  type: z
    .string()
    .nullish()
    .describe("Of LangChain's message, or an item of OpenAI's Responses API."),
})
  .refine(({ role, parts, type }) => (role ?? parts ?? type) != null, {
    path: ['role'],
    error: 'is missing',
  })
  // SDKs leave out the content of an empty reply. Anyone else's is missing by mistake.
  .refine(
    ({ role, content, parts }) =>
      (content ?? parts) != null ||
      content === null ||
      (role !== 'user' && SPEAKERS[role ?? 'model'] !== 'System'),
    { path: ['content'], error: 'is missing' },
  )
  .meta({
    id: 'Message',
    description: "A message as a provider's SDK, the AI SDK or LangChain holds it.",
  });

/** A message of text alone, which every OpenAI-compatible server takes. */
export const TextMessage = z.strictObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union(
    [z.string(), listOf(z.strictObject({ type: z.literal('text'), text: z.string() }), 64)],
    'expected a string or a list of text parts',
  ),
});

export type TextMessage = z.infer<typeof TextMessage>;
