/**
 * The AI SDK, LangChain, and Bedrock's and Mistral's SDKs call a stand-in for their providers. What
 * they hold then goes, untouched, through the typed client to the built Worker.
 */
import { createOpenAI } from '@ai-sdk/openai';
import { BedrockRuntimeClient, ConverseCommand } from '@aws-sdk/client-bedrock-runtime';
import { AIMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages';
import { ChatOpenAI } from '@langchain/openai';
import { Mistral } from '@mistralai/mistralai';
import { generateText, readUIMessageStream, stepCountIs, streamText, tool } from 'ai';
import { convertArrayToReadableStream, MockLanguageModelV3 } from 'ai/test';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { Stepvote } from '../../src/client';
import { ANSWERS, PRICE, providers, QUESTION } from '../support/providers';
import { fakeUpstream, healthyTriton, tritonInput } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const [api, gpu] = await Promise.all([fakeUpstream(providers()), fakeUpstream(healthyTriton)]);
const worker = await testWorker({ SCORERS: { gpu: { kind: 'triton', url: gpu.url } } });
const stepvote = new Stepvote({ url: worker.url, key: CLIENT_KEY });
beforeEach(() => void (api.handler = providers()));
afterAll(() => Promise.all([worker.stop(), api.stop(), gpu.stop()]));

const CALL = 'price({"currency":"usd","item":"pencil"})';

const thrice = async (sample) => [await sample(), await sample(), await sample()];

async function expectTheCall(request) {
  expect(await stepvote.rerank(request)).toMatchObject({
    answer: CALL,
    groups: [{ members: [0, 1, 2] }],
    warnings: [],
  });
  expect(tritonInput(gpu.calls.at(-1)).question).toBe(QUESTION);
}

/** The third answer was cut off, and so has no group. */
async function expectTheAnswers(request, history = [`Assistant: ${CALL}`, `Tool: ${PRICE}`]) {
  const reply = await stepvote.rerank(request);
  expect(reply.groups.map(({ answer, members }) => [answer, members])).toEqual([
    ['38', [0]],
    ['36', [1]],
  ]);
  expect(reply.warnings).toEqual([]);
  expect(tritonInput(gpu.calls.at(-1))).toMatchObject({
    question: QUESTION,
    history,
    candidates: ANSWERS.slice(0, 2).map((text) => text.split('\n\n')),
  });
  return reply;
}

describe('the AI SDK', () => {
  const openai = createOpenAI({ baseURL: `${api.url}/v1`, apiKey: 'key' });
  const inputSchema = z.object({ item: z.string(), currency: z.string() });
  const tools = { price: tool({ inputSchema, execute: () => PRICE }) };
  const messages: any[] = [{ role: 'user', content: QUESTION }];

  test.for(['chat', 'responses'])('whole results and their messages, over %s', async (kind) => {
    const sample = (messages) =>
      thrice(() => generateText({ model: openai[kind]('gpt'), messages, tools }));
    const calls = await sample(messages);
    await expectTheCall({ messages, candidates: calls, tools, tool_choice: 'required' });
    await expectTheCall({
      messages,
      candidates: calls.map(({ response }) => response.messages[0]),
    });

    const next = [...messages, ...calls[0].response.messages];
    const { results } = await expectTheAnswers({ messages: next, candidates: await sample(next) });
    expect(results[0].model).toBe('gpt');
  });

  test('the last step of a tool loop is the reply, and its HTTP exchanges are not stored', async () => {
    const candidates = await thrice(() =>
      generateText({ model: openai.chat('gpt'), messages, tools, stopWhen: stepCountIs(2) }),
    );
    const { id } = await expectTheAnswers({ messages, candidates, store: true }, []);
    const { text, candidates: logged } = await worker.row(id);
    expect(JSON.stringify(text)).not.toMatch(/"headers"|"body"/);
    expect(logged.map(({ answer }) => answer)).toEqual(['38', '36', undefined]);
  });

  test('UI messages', async () => {
    const step = (parts, unified) => ({
      stream: convertArrayToReadableStream([
        ...parts,
        { type: 'finish', finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } },
      ]),
    });
    const input = '{"item":"pencil","currency":"usd"}';
    const steps = [
      step([{ type: 'tool-call', toolCallId: 'a', toolName: 'price', input }], 'tool-calls'),
      step(
        ['start', 'delta', 'end'].map((stage) => ({
          type: `text-${stage}`,
          id: 't',
          delta: 'Answer: 36',
        })),
        'stop',
      ),
    ];
    const model = new MockLanguageModelV3({ doStream: async () => steps.shift() as any });
    const stream = streamText({
      model,
      messages,
      tools,
      stopWhen: stepCountIs(2),
    }).toUIMessageStream();
    let answered;
    for await (answered of readUIMessageStream({ stream }));

    const asking = (text) => ({ id: 'u', role: 'user', parts: [{ type: 'text', text }] });
    const reply = await stepvote.rerank({
      messages: [asking(QUESTION), answered, asking('Sure?')],
      candidates: [answered],
    });
    expect([reply.answer, reply.warnings]).toEqual(['36', []]);
    expect(tritonInput(gpu.calls.at(-1)).history).toEqual([
      `User: ${QUESTION}`,
      `Assistant: ${CALL}`,
      `Tool: ${PRICE}`,
      'Assistant: Answer: 36',
    ]);
  });
});

describe.each([
  ['as it is', (message) => message],
  ['spread', (message) => ({ ...message })],
  ['after toDict()', (message) => message.toDict()],
])("LangChain's message, %s", (_, held) => {
  test.for([{}, { useResponsesApi: true }, { outputVersion: 'v1' }])(
    'with %j',
    async (settings) => {
      const configuration = { baseURL: `${api.url}/v1` };
      const model = new ChatOpenAI({ model: 'gpt', apiKey: 'key', configuration, ...settings });
      const messages: any[] = [new SystemMessage('Be brief.'), new HumanMessage(QUESTION)];
      const calls = await thrice(() => model.invoke(messages));
      await expectTheCall({ messages: messages.map(held), candidates: calls.map(held) });

      messages.push(calls[0], new ToolMessage(PRICE, calls[0].tool_calls[0].id));
      const candidates = (await thrice(() => model.invoke(messages))).map(held);
      const history = ['System: Be brief.', `Assistant: ${CALL}`, `Tool: ${PRICE}`];
      await expectTheAnswers({ messages: messages.map(held), candidates }, history);
    },
  );

  test("with a call in Anthropic's blocks too, or one that it could not parse", async () => {
    const made = { id: 'a', name: 'price', args: { item: 'pencil', currency: 'usd' } };
    const content = [{ type: 'tool_use', id: 'a', name: 'price', input: made.args }];
    const candidates = [
      new AIMessage({
        content: '',
        tool_calls: [made],
        invalid_tool_calls: [{ name: 'price', args: '{' }],
      }),
      new AIMessage({ content, tool_calls: [made] }),
    ].map(held);
    expect(await stepvote.rerank({ question: QUESTION, candidates })).toMatchObject({
      winner: 1,
      answer: CALL,
      warnings: [{ code: 'unusable' }],
    });
  });
});

test("Bedrock's Converse", async () => {
  // The SDK's own handler speaks only HTTP/2, which the stand-in does not.
  const handle = async ({ path, body }) => {
    const response = await fetch(api.url + path, { method: 'POST', body });
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { response: { statusCode: response.status, headers: {}, body: bytes } };
  };
  const bedrock = new BedrockRuntimeClient({
    region: 'us-east-1',
    endpoint: api.url,
    credentials: { accessKeyId: 'id', secretAccessKey: 'secret' },
    requestHandler: { handle } as any,
  });
  const messages: any[] = [
    { role: 'user', content: [{ text: QUESTION }, { cachePoint: { type: 'default' } }] },
  ];
  const sample = () =>
    thrice(() => bedrock.send(new ConverseCommand({ modelId: 'nova', messages })));

  const calls = await sample();
  await expectTheCall({ messages, candidates: calls, tools: [{ toolSpec: { name: 'price' } }] });
  const toolResult = { toolUseId: 'tooluse_1', content: [{ text: PRICE }] };
  messages.push(calls[0].output.message, { role: 'user', content: [{ toolResult }] });
  await expectTheAnswers({ messages, candidates: await sample() });
});

test("Mistral's camel case", async () => {
  const mistral = new Mistral({ apiKey: 'key', serverURL: api.url });
  const messages: any[] = [{ role: 'user', content: QUESTION }];
  const sample = async () =>
    (await mistral.chat.complete({ model: 'small', messages, n: 3 })).choices;

  const calls = await sample();
  await expectTheCall({ messages, candidates: calls });
  const { message } = calls[0];
  messages.push(message, { role: 'tool', toolCallId: message.toolCalls[0].id, content: PRICE });
  await expectTheAnswers({ messages, candidates: await sample() });
});
