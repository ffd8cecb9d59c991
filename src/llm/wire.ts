/** Chat replies as servers send them. Lenient, since no two servers agree on the details. */
import * as z from 'zod';
import { stoppedShort } from '../conversations/finish-reasons';

const Alternative = z.object({ token: z.string(), logprob: z.number().nullable() });

const Token = Alternative.extend({ top_logprobs: z.array(Alternative).nullish() });

export type Token = z.infer<typeof Token>;

const OpenAiChoice = z
  .object({
    message: z.object({ content: z.string().nullish() }),
    finish_reason: z.string().nullish(),
    logprobs: z
      .object({ content: z.array(Token) })
      .nullish()
      .catch(null),
  })
  .transform(({ message, finish_reason, logprobs }) => ({
    // Null when the model spent all of its tokens on thinking.
    text: message.content ?? '',
    cutOff: stoppedShort(finish_reason),
    tokens: logprobs?.content ?? [],
  }));

export type Choice = z.infer<typeof OpenAiChoice>;

const usage = z
  .object({ prompt_tokens: z.number(), completion_tokens: z.number() })
  .nullish()
  .catch(null);

export const OpenAiReply = z.object({ choices: z.array(OpenAiChoice).min(1), usage });

export type Completion = z.infer<typeof OpenAiReply>;

/** Workers AI's older models. A reply that happens to be JSON arrives parsed. */
export const LegacyReply = z.object({ response: z.json(), usage });
