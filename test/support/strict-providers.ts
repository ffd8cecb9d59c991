/** Stand-ins for what hosted chat APIs are reported to refuse. None was called live. */
import { failWith } from './upstream';

type Refuse = (body: any) => Response | undefined | false;

const openAi = (status: number, param: string | null, message: string) =>
  failWith(status, { message, type: 'invalid_request_error', param, code: 'unsupported' });

export const PROVIDERS: Record<string, Refuse> = {
  'an OpenAI reasoning model': (body) =>
    ('max_tokens' in body &&
      openAi(
        400,
        'max_tokens',
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      )) ||
    ((body.temperature ?? 1) !== 1 &&
      openAi(
        400,
        'temperature',
        `Unsupported value: 'temperature' does not support ${body.temperature}.`,
      )) ||
    ('top_p' in body && openAi(400, 'top_p', "Unsupported parameter: 'top_p'.")) ||
    (('logprobs' in body || 'top_logprobs' in body) &&
      openAi(403, null, 'You are not allowed to request logprobs from this model')),

  Claude: (body) =>
    (body.n > 1 && openAi(400, null, 'n: Input should be less than or equal to 1')) ||
    (body.temperature > 1 && openAi(400, null, 'temperature: range: 0..1')) ||
    ('top_p' in body &&
      'temperature' in body &&
      openAi(400, null, '`temperature` and `top_p` cannot both be specified for this model.')),

  Gemini: (body) => {
    const unknown = ['seed', 'frequency_penalty', 'logprobs'].filter((name) => name in body);
    const message = unknown.map((name) => `Unknown name "${name}": Cannot find field.`).join('\n');
    return (
      unknown.length > 0 && Response.json([{ error: { code: 400, message } }], { status: 400 })
    );
  },

  Magistral: (body) => {
    const extra = ['seed', 'logprobs', 'max_completion_tokens'].filter((name) => name in body);
    const detail = extra.map((name) => ({ type: 'extra_forbidden', loc: ['body', name] }));
    return extra.length > 0 && Response.json({ message: { detail } }, { status: 422 });
  },
};

/** A server that refuses as `provider` does, and otherwise says what `reply` gives. */
export const strict =
  (provider: string, reply: (body: any) => string) =>
  ({ body }) => {
    const refusal = PROVIDERS[provider](body);
    if (refusal) return refusal;
    const text = reply(body);
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Let me see.' }] };
    const content = provider === 'Magistral' ? [thinking, { type: 'text', text }] : text;
    const choice = { message: { role: 'assistant', content }, finish_reason: 'stop' };
    return { choices: Array(body.n ?? 1).fill(choice) };
  };
