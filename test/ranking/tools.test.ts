/** Pools with tool calls, and replies that the caller could not use. */
import { describe, expect, test } from 'vitest';
import { rank } from '../support/ranking';

const call = (name, input, score = 0.5) => ({
  role: 'assistant',
  content: null,
  tool_calls: [
    {
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    },
  ],
  score,
});
const reply = (text, score = 0.5) => ({ text, score });
const oslo = (score?) => call('weather', { city: 'Oslo' }, score);
const codes = ({ warnings }) => warnings.map(({ code }) => code);

describe.each(['squared', 'wmv', 'majority', 'logit'])('%s', (aggregator) => {
  const vote = (candidates, more = {}) => rank({ candidates, aggregator, b: 0.1, ...more });
  const questions = [reply('Which city?'), reply('Where are you?', 0.6), reply('For which day?')];

  test('lets different replies outvote one call that is made twice, and serves their best', async () => {
    expect(await vote([oslo(), oslo(), ...questions])).toMatchObject({
      winner: 3,
      answer: null,
      decided_by: 'vote',
      groups: [{ members: [0, 1] }],
      results: [3, 2, 4, 0, 1].map((index) => ({ index })),
      strategy: { reducer: 'mean', aggregator },
    });
  });

  test('lets different calls outvote one answer that is given twice', async () => {
    const searches = ['a', 'b', 'c'].map((query) => call('search', { query }));
    const { winner, groups } = await vote([reply('Lima.'), reply('Lima.'), ...searches]);
    expect([winner, groups.map(({ members }) => members)]).toEqual([2, [[2], [3], [4], [0, 1]]]);
  });

  test('holds the usual vote among the replies that make no call', async () => {
    const answers = [reply('Answer: 4', 0.6), reply('Answer: 5'), reply('Answer: 5')];
    expect(await vote([oslo(), oslo(), ...answers])).toMatchObject({
      answer: '5',
      strategy: { reducer: 'min' },
    });
  });

  test('does not call a tool for want of an answer, and says so', async () => {
    const result = await vote([oslo(), ...questions], { answer_format: 'math' });
    expect([result.winner, codes(result)]).toEqual([2, ['no_answers']]);
  });

  test('calls it a tie when the two sides weigh the same', async () => {
    const { decided_by } = await vote([oslo(), oslo(), questions[0], questions[2]]);
    expect(decided_by).toBe('tie');
  });
});

test('three poor calls do not beat one good question', async () => {
  const wipe = call('delete_files', { path: '/' }, 0.33);
  expect(
    (await rank({ candidates: [wipe, wipe, wipe, reply('Which folder?', 0.95)] })).winner,
  ).toBe(3);
});

test('best-of-N counts no sides', async () => {
  const candidates = [reply('Which city?'), reply('Where are you?'), oslo(0.6)];
  expect((await rank({ candidates, aggregator: 'bon' })).winner).toBe(2);
});

describe('a call that is written as text', () => {
  test.for([
    "weather(city='Oslo')",
    '[weather(city="Oslo",)]',
    'Let me look.\n[weather(city="Oslo")]',
    '```tool_code\nprint(default_api.weather(city="Oslo"))\n```',
    '```json\n{"name": "weather", "arguments": "{\\"city\\": \\"Oslo\\"}"}\n```',
    '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>\nOne moment.',
    '<tool_call>weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>',
    '<function=weather>{"city": "Oslo"}</function>',
    '<function_calls>\n<invoke name="weather">\n<parameter name="city">Oslo</parameter>\n</invoke>\n</function_calls>',
    '[TOOL_CALLS]weather[ARGS]{"city": "Oslo"}',
    '[TOOL_CALLS] [{"name": "weather", "arguments": {"city": "Oslo"}, "id": "a"}]',
    '<|python_tag|>{"type": "function", "name": "weather", "parameters": {"city": "Oslo"}}<|eom_id|>',
    '<|tool_call_start|>[weather(city="Oslo")]<|tool_call_end|>',
  ])('votes for the same call parsed, which is served: %s', async (text) => {
    const candidates = [reply(text, 0.9), call('weather', { city: 'Rome' }, 0.8), oslo(0.3)];
    expect(await rank({ candidates })).toMatchObject({
      winner: 2,
      answer: 'weather({"city":"Oslo"})',
      groups: [{ members: [0, 2] }, { members: [1] }],
    });
  });

  test("has Python's values", async () => {
    const text = `[a.f(x=-1.5e3, y=(1, 2), z={'k': [True, None]}, s='it\\'s (=)'), g()]`;
    const parsed = call('a.f', { x: -1500, y: [1, 2], z: { k: [true, null] }, s: "it's (=)" });
    parsed.tool_calls.push(...call('g', {}).tool_calls);
    expect((await rank({ candidates: [reply(text), parsed] })).groups).toHaveLength(1);
  });

  test.for([{}, { aggregator: 'bon' }, { aggregator: 'first' }, { answer_format: 'none' }])(
    'is never served beside a parsed call: %j',
    async (more) => {
      for (const city of ['Oslo', 'Rome']) {
        const written = reply(`[weather(city="${city}")]`, 0.9);
        expect((await rank({ candidates: [written, written, oslo(0.2)], ...more })).winner).toBe(2);
      }
    },
  );

  test('is served as it was written where no call was parsed', async () => {
    const texts = ["[weather(city='Rome')]", "[weather(city='Oslo')]", '[weather(city="Oslo")]'];
    const candidates = texts.map((text) => reply(text));
    expect(await rank({ candidates, tools: ['weather'] })).toMatchObject({
      answer: texts[1],
      warnings: [],
    });
  });

  test.for([
    'Models write `<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>` for that.',
    '```python\nweather(city="Oslo")\n```',
    'weather(city=name)',
    '{"name": "weather", "arguments": {"city": "Oslo"}, "note": "An example."}',
    '<tool_call>{"name": "weather", "arguments": {"city": "Os',
  ])('is not read into text that only resembles one: %s', async (text) => {
    const { groups, warnings } = await rank({ candidates: [reply(text), oslo()] });
    expect([groups.filter(({ members }) => members.length > 1), warnings]).toEqual([[], []]);
  });

  test("is ordinary Python, or the JSON that was asked for, when it is none of the caller's tools", async () => {
    const json = '{"name": "blur", "parameters": {"radius": 2}}';
    for (const request of [
      { candidates: [reply('Point(x=1, y=2)')], tools: ['weather'] },
      { candidates: [reply(json)], tools: ['weather'], response_format: { type: 'json_object' } },
    ]) {
      expect((await rank(request)).warnings).toEqual([]);
    }
  });
});

test('arguments that only explain split no calls, unless the format is exact', async () => {
  const candidates = ['Paid twice.', 'A double charge.'].map((reason) =>
    call('route', { team: 'billing', reason }),
  );
  expect((await rank({ candidates })).groups).toHaveLength(1);
  expect((await rank({ candidates, answer_format: 'exact' })).groups).toHaveLength(2);
});

describe('a reply that the caller cannot use is incomplete', () => {
  async function expectRefused(unusable, usable, demands, why) {
    const candidates = [{ ...unusable, score: 1 }, { ...unusable, score: 1 }, usable];
    for (const aggregator of ['squared', 'bon', 'first']) {
      const { winner, warnings } = await rank({ candidates, aggregator, ...demands });
      expect([winner, warnings]).toEqual([
        2,
        [{ code: 'unusable', message: expect.stringContaining(why) }],
      ]);
    }
  }

  test.for(['"{}"', '[]', 'null', '5', '{"city":'])('with the arguments %s', (input) =>
    expectRefused(call('weather', input), oslo(), {}, 'not a JSON object'),
  );

  test.for([
    [['weather']],
    [[{ type: 'function', function: { name: 'weather' } }]],
    [[{ type: 'web_search' }, { type: 'function', name: 'weather' }]],
    [[{ name: 'weather', input_schema: {} }]],
    [[{ functionDeclarations: [{ name: 'weather' }] }, { googleSearch: {} }]],
    [{ tools: [{ toolSpec: { name: 'weather' } }] }],
    [{ weather: { inputSchema: {} } }],
  ])('with a name that is not among %j', ([tools]) =>
    expectRefused(call('forecast', {}), oslo(), { tools }, "no tool's"),
  );

  test.for(['required', { type: 'any' }, { any: {} }, { functionCallingConfig: { mode: 'ANY' } }])(
    'with no call under %j',
    (tool_choice) => expectRefused(reply('It is sunny.'), oslo(), { tool_choice }, 'makes no call'),
  );

  test.for([
    { type: 'function', function: { name: 'weather' } },
    { type: 'tool', toolName: 'weather' },
    { tool: { name: 'weather' } },
    {
      type: 'allowed_tools',
      allowed_tools: { mode: 'auto', tools: [{ function: { name: 'weather' } }] },
    },
  ])('with another tool than that of %j', (tool_choice) =>
    expectRefused(
      call('time', {}),
      oslo(),
      { tools: ['weather', 'time'], tool_choice },
      "no tool's",
    ),
  );

  test('with a call where none is allowed', () =>
    expectRefused(oslo(), reply('Sunny'), { tool_choice: 'none' }, 'none may be called'));

  test.for(['It is 4.', '```json\n{"a": 4}\n```', 'Here: {"a": 4}', '{"a": 4', "{'a': 4}", '4'])(
    'with %j where a JSON object was required',
    (text) =>
      expectRefused(
        reply(text),
        reply('{"a": 5}'),
        { response_format: { type: 'json_object' } },
        'JSON',
      ),
  );

  test('but not for a call in place of JSON, a tool that has run, or a tool whose name cannot be known', async () => {
    const searched = {
      output: [{ type: 'web_search_call' }, { type: 'message', content: 'It is sunny.' }],
      score: 0.5,
    };
    for (const request of [
      { candidates: [oslo()], response_format: { type: 'json_schema' } },
      { candidates: [searched], tool_choice: 'required' },
      { candidates: [oslo()], tools: [{ type: 'mcp', server_label: 'met' }] },
    ]) {
      expect((await rank(request)).warnings).toEqual([]);
    }
  });

  test('and is still served when there is nothing else', async () => {
    const result = await rank({
      candidates: [reply('A.', 0.2), reply('B.', 0.9)],
      tool_choice: 'required',
    });
    expect([result.winner, codes(result)]).toEqual([1, ['no_complete_candidate', 'unusable']]);
  });
});

test.for([
  [{ tool_choice: 'requird' }, 'tool_choice'],
  [{ response_format: { type: 'yaml' } }, 'response_format.type'],
  [{ tools: 'weather' }, 'tools'],
  [{ tools: [{ lc: 1, type: 'not_implemented' }] }, 'tools[0]'],
])('%j is refused by name', async ([demands, path]) => {
  await expect(rank({ candidates: [oslo()], ...demands })).rejects.toMatchObject({ path });
});
