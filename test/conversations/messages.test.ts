import { describe, expect, test } from 'vitest';
import { markScorer, rank } from '../support/ranking';

/** What the scorer is asked, and the warnings that the caller gets. */
async function read(messages: object[], more = {}) {
  const scorer = markScorer();
  const { warnings } = await rank({ messages, candidates: ['It is 18 °C.'], ...more }, [scorer]);
  const [{ question, history }] = scorer.jobs;
  return { question, history, warnings: warnings.map(({ message }) => message) };
}

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const ASKED = 'Weather in Paris?';
const PHOTO = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };

describe("after a tool call, the question is the user's, with the call and its result as context", () => {
  const nulls = (...fields) => Object.fromEntries(fields.map((field) => [field, null]));
  const geminiPart = (part) => ({
    ...nulls('text', 'thought', 'inline_data', 'file_data', 'function_call', 'function_response'),
    ...part,
  });
  const call = { name: 'weather', arguments: '{"unit": "c", "city": "Paris"}' };
  const args = { city: 'Paris', unit: 'c' };

  test.each(
    Object.entries({
      'OpenAI Chat': [
        { ...user([{ type: 'text', text: ASKED }]), name: 'ann' },
        { ...assistant(null), tool_calls: [{ id: 'a', type: 'function', function: call }] },
        { role: 'tool', tool_call_id: 'a', content: '{"temp":18}' },
      ],
      'OpenAI Chat, from Python': [
        user(ASKED),
        {
          ...assistant(null),
          ...nulls('refusal', 'annotations', 'audio', 'function_call'),
          reasoning_content: 'Hmm.',
          tool_calls: [{ id: 'a', type: 'function', function: call }],
        },
        { role: 'tool', tool_call_id: 'a', content: [{ type: 'text', text: '{"temp":18}' }] },
      ],
      "OpenAI's older function calls": [
        user(ASKED),
        { role: 'assistant', function_call: call },
        { role: 'function', name: 'weather', content: '{"temp":18}' },
      ],
      'OpenAI Responses': [
        { type: 'message', ...user([{ type: 'input_text', text: ASKED }]) },
        { type: 'reasoning', id: 'r', summary: [{ type: 'summary_text', text: 'Hmm.' }] },
        { type: 'function_call', call_id: 'a', status: null, ...call },
        { type: 'function_call_output', call_id: 'a', output: '{"temp":18}' },
      ],
      Anthropic: [
        user([{ type: 'text', text: ASKED, cache_control: { type: 'ephemeral' } }]),
        assistant([
          { type: 'thinking', thinking: 'Hmm.', signature: 's' },
          { type: 'redacted_thinking', data: 'x' },
          { type: 'tool_use', id: 'a', name: 'weather', input: args },
        ]),
        user([{ type: 'tool_result', tool_use_id: 'a', content: '{"temp":18}' }]),
      ],
      Gemini: [
        { parts: [{ text: ASKED }] },
        {
          role: 'model',
          parts: [
            { text: 'Hmm.', thought: true },
            { functionCall: { name: 'weather', args }, thoughtSignature: 's' },
          ],
        },
        {
          role: 'user',
          parts: [{ functionResponse: { name: 'weather', response: { temp: 18 } } }],
        },
      ],
      'Gemini, from Python': [
        { role: 'user', parts: [geminiPart({ text: ASKED })] },
        {
          role: 'model',
          parts: [geminiPart({ function_call: { id: null, name: 'weather', args } })],
        },
        {
          role: 'tool',
          parts: [geminiPart({ function_response: { response: { temp: 18 }, parts: null } })],
        },
      ],
    }),
  )('%s', async (_, messages) => {
    expect(await read(messages)).toEqual({
      question: ASKED,
      history: ['Assistant: weather({"city":"Paris","unit":"c"})', 'Tool: {"temp":18}'],
      warnings: [],
    });
  });
});

test('options follow the question, wherever it is', async () => {
  const messages = [user('Colour?'), { role: 'tool', content: '450 nm' }];
  expect((await read(messages, { options: ['Red', 'Blue'] })).question).toBe(
    'Colour?\nA. Red\nB. Blue',
  );
});

test("a trailing system message is context, and an interface's empty reply is nothing", async () => {
  expect(
    await read([user(ASKED), { role: 'developer', content: 'Be brief.' }, assistant('')]),
  ).toMatchObject({ question: ASKED, history: ['System: Be brief.'] });
});

test('a conversation that already holds its reply is refused', async () => {
  await expect(read([user(ASKED), assistant('Warm.')])).rejects.toMatchObject({
    path: 'messages[1]',
  });
});

test('an earlier refusal is part of the history', async () => {
  const refused = { ...assistant(null), refusal: 'No.' };
  expect((await read([user('Lie.'), refused, user(ASKED)])).history).toEqual([
    'User: Lie.',
    'Assistant: No.',
  ]);
});

test('an agent with no user is scored against its instructions', async () => {
  const messages = [
    { role: 'system', content: 'Report the weather.' },
    { role: 'tool', content: '18' },
  ];
  expect(await read(messages)).toMatchObject({
    question: 'Report the weather.',
    history: ['Tool: 18'],
  });
});

describe('what is not text is left out, with a warning', () => {
  test.each([
    ['an image', PHOTO],
    ['an image', { type: 'input_image', image_url: 'https://example.com/a.png' }],
    ['an image', { type: 'image', source: { type: 'base64', data: 'AAAA' } }],
    ['an image', { inlineData: { mimeType: 'image/png', data: 'AAAA' } }],
    ['audio', { type: 'input_audio', input_audio: { data: 'AAAA', format: 'wav' } }],
    ['audio', { text: null, file_data: { mime_type: 'audio/mp3', file_uri: 'gs://a' } }],
    ['a file', { type: 'document', source: { type: 'base64', data: 'AAAA' } }],
    ['a part of an unknown type', { type: 'hologram', data: 'AAAA' }],
  ])('%s (%#)', async (what, part) => {
    expect(await read([user([part, { type: 'text', text: ASKED }])])).toEqual({
      question: ASKED,
      history: [],
      warnings: [`Only text is scored. Left out: ${what} in messages[0].`],
    });
  });

  test('an image sent after the words goes with them, and one sent after a reply does not', async () => {
    expect((await read([user('What is this?'), user([PHOTO])])).question).toBe('What is this?');
    expect((await read([user('Hi.'), assistant('Hello.'), user([PHOTO])])).question).toBe(
      '[an image]',
    );
  });

  test("a tool's screenshot is left out, and a plain-text document is read", async () => {
    const document = { type: 'document', source: { type: 'text', data: 'Paris: 18.' } };
    const screenshot = { type: 'tool_result', content: [{ type: 'image', source: {} }] };
    expect(
      await read([user([document, { type: 'text', text: ASKED }]), user([screenshot])]),
    ).toEqual({
      question: `Paris: 18.\n${ASKED}`,
      history: [],
      warnings: [expect.stringContaining('an image in messages[1]')],
    });
  });
});
