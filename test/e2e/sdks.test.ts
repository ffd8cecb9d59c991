/**
 * The official SDKs run a tool-calling loop against a stand-in for their providers. Their histories
 * and replies then go, untouched, through the built Worker to the starter, which is a real model.
 */
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { startBackend } from '../../src/cli/local/backend';
import { Stepvote } from '../../src/client';
import { ANSWERS, PRICE, providers, QUESTION } from '../support/providers';
import { python } from '../support/python';
import { fakeUpstream, tritonInput } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const api = await fakeUpstream(providers());
const starter = await startBackend('serve', 'token', { model: 'starter' });
// Passes each call on, so that the tests can see what the scorer was asked.
const relay = await fakeUpstream(({ path, body }) =>
  fetch(starter.url + path, {
    method: 'POST',
    headers: { authorization: 'Bearer token' },
    body: JSON.stringify(body),
  }),
);
const worker = await testWorker({
  SCORERS: { starter: { kind: 'triton', url: relay.url, timeout_ms: 100_000 } },
});
const stepvote = new Stepvote({ url: worker.url, key: CLIENT_KEY });
beforeEach(() => void (api.handler = providers()));
afterAll(() => Promise.all([worker.stop(), starter.stop(), api.stop(), relay.stop()]));

const CALL = 'price({"currency":"usd","item":"pencil"})';

async function thrice(sample) {
  return [await sample(), await sample(), await sample()];
}

function expectTheCall(reply) {
  expect(reply).toMatchObject({ answer: CALL, degraded: null, groups: [{ members: [0, 1, 2] }] });
}

function expectTheRightAnswer(reply) {
  expect(reply).toMatchObject({
    answer: '36',
    winner: 1,
    degraded: null,
    strategy: { scorer: 'starter' },
    usage: { scored_candidates: 2 },
  });
  expect(tritonInput(relay.calls.at(-1))).toMatchObject({
    question: QUESTION,
    history: [`Assistant: ${CALL}`, expect.stringMatching(new RegExp(`^Tool: .*${PRICE}`))],
    candidates: ANSWERS.slice(0, 2).map((text) => text.split('\n\n')),
  });
}

const openai = new OpenAI({ baseURL: `${api.url}/v1`, apiKey: 'key' });

test("OpenAI's Chat Completions", async () => {
  const messages: any[] = [{ role: 'user', content: QUESTION, name: 'ann' }];
  const sample = async () =>
    (await openai.chat.completions.create({ model: 'gpt', messages, n: 3 })).choices;

  const calls = await sample();
  const chosen = await stepvote.rerank({ messages, candidates: calls });
  expectTheCall(chosen);
  const { message } = calls[chosen.winner];
  messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: PRICE });

  expectTheRightAnswer(await stepvote.rerank({ messages, candidates: await sample() }));
});

test("OpenAI's Responses", async () => {
  const input: any[] = [{ role: 'user', content: [{ type: 'input_text', text: QUESTION }] }];
  const sample = () => thrice(() => openai.responses.create({ model: 'gpt', input }));

  const calls = await sample();
  expectTheCall(await stepvote.rerank({ messages: input, candidates: calls }));
  input.push(...calls[0].output, {
    type: 'function_call_output',
    call_id: 'call_1',
    output: PRICE,
  });

  const reply = await stepvote.rerank({ messages: input, candidates: await sample() });
  expectTheRightAnswer(reply);
  expect(reply.results[0]).toMatchObject({ id: 'resp_1', model: 'gpt' });
});

test("Anthropic's Messages", async () => {
  const anthropic = new Anthropic({ baseURL: api.url, apiKey: 'key' });
  const photo = {
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: 'AA==' },
  };
  const asked = { type: 'text', text: QUESTION, cache_control: { type: 'ephemeral' } };
  const messages: any[] = [{ role: 'user', content: [photo, asked] }];
  const sample = () =>
    thrice(() => anthropic.messages.create({ model: 'claude', max_tokens: 99, messages }));

  const calls = await sample();
  expectTheCall(await stepvote.rerank({ messages, candidates: calls }));
  messages.push(
    { role: 'assistant', content: calls[0].content },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_1', content: PRICE }] },
  );

  const reply = await stepvote.rerank({ messages, candidates: await sample() });
  expectTheRightAnswer(reply);
  expect(reply.warnings.map(({ code }) => code)).toEqual(['content_left_out']);
  expect((await worker.row(reply.id)).candidates[1].model).toBe('claude');
});

test("Gemini's chats", async () => {
  const gemini = new GoogleGenAI({ apiKey: 'key', httpOptions: { baseUrl: api.url } });
  const config = { candidateCount: 3 };
  const chat = gemini.chats.create({ model: 'gemini', config });

  const { candidates: calls } = await chat.sendMessage({ message: QUESTION });
  expectTheCall(
    await stepvote.rerank({ messages: chat.getHistory().slice(0, -1), candidates: calls }),
  );
  const result = { functionResponse: { name: 'price', response: { output: PRICE } } };
  const contents = [...chat.getHistory(), { role: 'user', parts: [result] }];

  const { candidates } = await gemini.models.generateContent({ model: 'gemini', contents, config });
  expectTheRightAnswer(await stepvote.rerank({ messages: contents, candidates }));
});

const FROM_PYTHON = `
import json, sys
from urllib.request import Request, urlopen
from openai import OpenAI

api, stepvote, key, question, price = sys.argv[1:]
openai = OpenAI(base_url=api, api_key="key")
messages = [{"role": "user", "content": question}]

def choose():
    choices = openai.chat.completions.create(model="gpt", messages=messages, n=3).choices
    body = {"messages": messages, "candidates": [choice.model_dump() for choice in choices]}
    request = Request(stepvote, json.dumps(body).encode(), {"Authorization": f"Bearer {key}"})
    reply = json.load(urlopen(request))
    print(json.dumps(reply))
    return choices[reply["winner"]].message

message = choose()
messages.append(message.model_dump())
messages.append({"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": price})
choose()
`;

test("OpenAI's Python SDK, after model_dump()", async () => {
  const urls = [`${api.url}/v1`, `${worker.url}/rerank`];
  const printed = await python(FROM_PYTHON, ...urls, CLIENT_KEY, QUESTION, PRICE);
  const [call, answer] = printed.trim().split('\n');
  expectTheCall(JSON.parse(call));
  expectTheRightAnswer(JSON.parse(answer));
});
