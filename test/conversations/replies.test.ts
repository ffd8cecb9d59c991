import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { StepvoteError } from '../../src/lib/errors';
import { markScorer, rank } from '../support/ranking';

const SHAPES = {
  ours: (text, reason) => ({ text, finish_reason: reason }),
  choice: (content, reason = 'stop') => ({
    index: 0,
    message: { role: 'assistant', content, refusal: null, annotations: [] },
    finish_reason: reason,
    logprobs: null,
  }),
  completion: (content, reason) => ({ id: 'c', choices: [SHAPES.choice(content, reason)] }),
  'legacy choice': (text, reason) => ({ text, index: 0, logprobs: null, finish_reason: reason }),
  response: (text, status = 'completed') => ({
    object: 'response',
    status,
    text: { format: { type: 'text' } },
    output: [
      { type: 'reasoning', summary: [{ type: 'summary_text', text: 'The answer is 7.' }] },
      { type: 'web_search_call', status: 'completed', action: { query: 'twelve squared' } },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
    ],
  }),
  anthropic: (text, reason = 'end_turn') => ({
    type: 'message',
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'The answer is 7.' },
      { type: 'text', text, citations: null },
    ],
    stop_reason: reason,
  }),
  gemini: (text, reason = 'STOP') => ({
    content: { role: 'model', parts: [{ text: 'The answer is 7.', thought: true }, { text }] },
    finishReason: reason,
  }),
  'gemini, from Python': (text, reason = 'STOP') => ({
    content: { role: 'model', parts: [{ text, thought: null, function_call: null }] },
    finish_reason: reason,
    safety_ratings: null,
  }),
};

test('every shape of one reply has the same steps, and they all vote together', async () => {
  const text = 'Square it.\n\nThe answer is 144.';
  const candidates = [
    ...Object.values(SHAPES).map((shape) => shape(text)),
    SHAPES.choice(text).message,
  ];
  const { groups, results, warnings } = await rank({ candidates });
  expect([groups.length, groups[0].members.length, warnings]).toEqual([1, candidates.length, []]);
  for (const { steps } of results) {
    expect(steps.map((step) => step.text)).toEqual(['Square it.', 'The answer is 144.']);
  }
});

test.each([
  ...['length', 'max_tokens', 'MAX_TOKENS', 'content-filter'].map((reason) => ['ours', reason]),
  ...['length', 'content_filter', 'model_length', 'error'].map((reason) => ['choice', reason]),
  ...['content_filter: PROHIBITED', 'function_call_filter: MALFORMED'].map((reason) => [
    'choice',
    reason,
  ]),
  ...['repetition', 'network_error', 'sensitive'].map((reason) => ['choice', reason]),
  ...['schema_enforcement_failed', 'server_timeout'].map((reason) => ['anthropic', reason]),
  ['completion', 'length'],
  ['legacy choice', 'length'],
  ['response', 'incomplete'],
  ...['max_tokens', 'refusal', 'pause_turn', 'model_context_window_exceeded'].map((reason) => [
    'anthropic',
    reason,
  ]),
  ...['MAX_TOKENS', 'SAFETY', 'RECITATION'].map((reason) => ['gemini', reason]),
  ['gemini, from Python', 'FinishReason.MAX_TOKENS'],
  ['gemini, from Python', 2],
])('%s that ended with %s is incomplete', async (shape, reason) => {
  const cut = SHAPES[shape]('{1} The answer is 14', reason);
  expect(await rank({ candidates: [cut, cut, '{0.2} The answer is 144.'] })).toMatchObject({
    answer: '144',
    winner: 2,
    usage: { scored_candidates: 1 },
    warnings: [{ code: 'low_scores' }],
  });
});

test.each(['ours', 'choice', 'anthropic', 'gemini'])(
  'in %s, an unknown finish reason is incomplete only beside a normal end',
  async (shape) => {
    const odd = SHAPES[shape]('{1} The answer is 14', 'new_reason');
    expect(
      await rank({ candidates: [odd, odd, SHAPES[shape]('The answer is 144.')] }),
    ).toMatchObject({
      winner: 2,
      warnings: [{ code: 'unknown_finish_reason', message: expect.stringContaining('new_reason') }],
    });
    const cut = SHAPES.choice('The answer is 1', 'length');
    expect(await rank({ candidates: [cut, odd, odd] })).toMatchObject({
      answer: '14',
      warnings: [],
    });
  },
);

test("a Responses message's commentary is left out", async () => {
  const says = (text, phase) => ({
    type: 'message',
    role: 'assistant',
    phase,
    content: [{ type: 'output_text', text }],
  });
  const output = [says('At a guess the answer is 7.', 'commentary'), says('12', 'final_answer')];
  const { answer, results } = await rank({ candidates: [output[0], { output }] });
  expect([answer, results.map(({ steps }) => steps.length)]).toEqual(['12', [1, 0]]);
});

test.each([
  [{ output: 'It is 4.' }, '"output"'],
  [{ message: 'It is 4.' }, '"message"'],
  [{ message: { content: '' }, tool_calls: [{ name: 'go' }] }, '"tool_calls"'],
  [{ role: 'assistant', body: 'It is 4.' }, '"body"'],
  [{ content: { words: 'It is 4.' } }, '"words"'],
  [{ choices: [{ delta: { content: 'It is 4.' } }] }, '"delta"'],
  [{ choices: ['It is 4.'] }, '"choices"'],
  [{ role: 'assistant', content: [{ type: 'action', name: 'go' }] }, '"action"'],
  [{ role: 'assistant', content: [{ invoke: { name: 'go' } }] }, '"invoke"'],
  [{ role: 'assistant', content: '', toolInvocations: [{ toolName: 'go' }] }, '"toolInvocations"'],
  [{ role: 'assistant', content: 'On it.', tool_calls: [{ tool: 'go' }] }, '"tool"'],
  [{ role: 'assistant', tool_calls: [{ name: 'go', params: { to: 'Oslo' } }] }, '"params"'],
])(
  'a shape that is not known is refused by name, and never read as blank: %j',
  async (odd, named) => {
    await expect(rank({ candidates: ['It is 4.', odd] })).rejects.toMatchObject({
      code: 'invalid_request',
      path: 'candidates[1]',
      message: expect.stringContaining(named),
    });
  },
);

test("vLLM's stop string is not a reason for stopping", async () => {
  const candidates = [{ ...SHAPES.choice('The answer is 4.'), stop_reason: 'error' }];
  expect((await rank({ candidates })).answer).toBe('4');
});

test.each([
  null,
  { text: null },
  { finish_reason: 'content_filter' },
  SHAPES.choice(null),
  { role: 'assistant', content: null, refusal: 'I cannot help with that.' },
  { type: 'message', role: 'assistant', content: [], stop_reason: 'end_turn' },
  { finishReason: 'SAFETY', index: 0 },
  { finish_reason: 'SAFETY', index: 0 },
  { content: { role: 'model' }, finishReason: 'STOP' },
  { promptFeedback: { blockReason: 'SAFETY' } },
  {
    candidates: [],
    responseId: 'a',
    modelVersion: 'gemini',
    usageMetadata: { totalTokenCount: 1 },
  },
  { role: 'assistant', content: '', reasoning_details: [{ text: 'Hm.' }], extra: { region: 'eu' } },
  { output: { message: { role: 'assistant', content: [] } }, stopReason: 'end_turn' },
])('a reply with no content ranks last and fails nothing: %j', async (empty) => {
  expect((await rank({ candidates: [empty, 'Poor {0.1}.'] })).winner).toBe(1);
  expect((await rank({ candidates: [empty, { text: 'Poor.', score: 0 }] })).winner).toBe(1);
  expect((await rank({ candidates: [empty] })).warnings[0].code).toBe('no_complete_candidate');
});

test('text that was cut at citations is whole again', async () => {
  const content = ['The answer is ', '1', '44.'].map((text) => ({ type: 'text', text }));
  expect((await rank({ candidates: [{ role: 'assistant', content }] })).answer).toBe('144');
});

test("a provider's reply may bring our own fields, and gives its model", async () => {
  const { results, strategy } = await rank({
    candidates: [
      { ...SHAPES.anthropic('Twelve.'), id: 'msg_1', model: 'claude', score: 0.9, answer: 12 },
      { modelVersion: 'gemini', candidates: [SHAPES.gemini('The answer is 12.')], score: 0.8 },
      { text: 'The answer is 12.', model: 'ours', score: 0.7 },
      { text: 'The answer is 12.', model: ' ', score: 0.6 },
    ],
  });
  expect(strategy.scorer).toBe('supplied');
  expect(results.map(({ id, model, answer }) => [id, model, answer])).toEqual([
    ['msg_1', 'claude', '12'],
    [undefined, 'gemini', '12'],
    [undefined, 'ours', '12'],
    [undefined, undefined, '12'],
  ]);
});

describe('tool calls', () => {
  let ids = 0;
  const calling = (...calls: [string, string][]) => ({
    role: 'assistant',
    content: null,
    tool_calls: calls.map(([name, input]) => ({
      id: `call_${ids++}`,
      type: 'function',
      function: { name, arguments: input },
    })),
  });
  const groupsOf = async (candidates, more = {}) =>
    (await rank({ candidates, ...more })).groups.map(({ members }) => members);
  const args = { unit: 'c', at: { city: 'Zürich', day: 1 } };

  test.each([undefined, 'math', 'text', 'exact'])(
    'vote by name and arguments, whatever the provider, key order, spacing or id: format %s',
    async (answer_format) => {
      const scorer = markScorer();
      const candidates = [
        calling(['weather', '{"at":{"city":"Rome","day":1},"unit":"c"}']),
        calling(['weather', JSON.stringify(args)]),
        calling(['weather', '{ "at": {"day": 1.0, "city": "Z\\u00fcrich"},\n "unit": "c" }']),
        {
          role: 'assistant',
          content: [
            { type: 'text', text: 'The answer is 5, but let me look.' },
            { type: 'tool_use', id: 'toolu_1', name: 'weather', input: args },
          ],
          stop_reason: 'tool_use',
        },
        { content: { parts: [{ functionCall: { name: 'weather', args } }] }, finishReason: 'STOP' },
        { output: [{ type: 'function_call', name: 'weather', arguments: JSON.stringify(args) }] },
      ];
      const call = 'weather({"at":{"city":"Zürich","day":1},"unit":"c"})';
      expect(await rank({ candidates, answer_format }, [scorer])).toMatchObject({
        answer: call,
        groups: [{ members: [1, 2, 3, 4, 5] }, { members: [0] }],
      });
      expect(scorer.jobs[0].chains[3]).toEqual(['The answer is 5, but let me look.', call]);
    },
  );

  test.each([
    ['the tool', ['send', '{"a":1}'], ['Send', '{"a":1}']],
    ['case', ['send', '{"a":"x"}'], ['send', '{"a":"X"}']],
    ['spaces in a string', ['send', '{"a":"x y"}'], ['send', '{"a":"x  y"}']],
    ['type', ['send', '{"a":1}'], ['send', '{"a":"1"}']],
    ["a list's order", ['send', '{"a":[1,2]}'], ['send', '{"a":[2,1]}']],
    [
      'the last digit of an id',
      ['get', '{"id":9007199254740993}'],
      ['get', '{"id":9007199254740992}'],
    ],
    ['a key named __proto__', ['set', '{"__proto__":{"a":1}}'], ['set', '{"__proto__":{"a":2}}']],
  ])('that differ in %s vote apart', async (_, a, b) => {
    expect(await groupsOf([calling(a), calling(b)])).toEqual([[0], [1]]);
  });

  test('that are made together count as a whole, in any order', async () => {
    const [a, b] = [
      ['f', '{"a":1}'],
      ['g', ''],
    ] as [string, string][];
    expect(await groupsOf([calling(a, b), calling(b, a), calling(a), calling(a, a)])).toEqual([
      [0, 1],
      [2],
      [3],
    ]);
  });

  test('do not vote with a text that only looks like one', async () => {
    const candidates = [calling(['f', '{}']), 'f({})'];
    expect(await groupsOf(candidates, { answer_format: 'exact' })).toEqual([[0], [1]]);
  });

  test('that cannot be run are incomplete', async () => {
    const broken = [calling(['f', '{"a": 1']), calling(['f', '['.repeat(100_000)])];
    expect(await groupsOf([...broken, broken[0], calling(['f', '{"a": 2}'])])).toEqual([[3]]);
  });
});

test('no object that a provider might send is an internal error', async () => {
  const key = fc.constantFrom(
    ...`role content parts type text message choices candidates output tool_calls function
        function_call functionCall functionResponse response arguments args input name audio
        refusal source inlineData steps kwargs lc id data toolUse toolCalls object finish_reason finishReason status custom`.split(
      /\s+/,
    ),
  );
  const leaf = fc.constantFrom(
    ...[null, 1, true, '', 'user', 'assistant', 'tool', 'text', 'message', 'document', '{}'],
    ...['tool_use', 'tool_result', 'function_call', 'function_call_output', 'mcp_call'],
    ...['ai', 'chat', 'tool-call', 'tool-result', 'constructor'],
  );
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, leaf, tie('object'), fc.array(tie('value'), { maxLength: 2 })),
    object: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }));
  await fc.assert(
    fc.asyncProperty(object, object, async (message, candidate) => {
      const asked = { role: 'user', content: 'Q?' };
      for (const body of [
        { messages: [{ ...message, role: 'tool' }, asked], candidates: ['A.'] },
        { messages: [asked, message], candidates: ['A.'] },
        { candidates: [candidate, 'A.'] },
      ]) {
        await rank(body).catch((error) => expect(error).toBeInstanceOf(StepvoteError));
      }
    }),
    { seed: 13, numRuns: 3000 },
  );
});
