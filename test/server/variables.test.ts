import { expect, test } from 'vitest';
import { validate } from '../../src/lib/validation';
import { Access, Settings } from '../../src/server/config/variables';

const url = 'https://gpu.example.com';
const parse = (variables) =>
  validate(Access.and(Settings), { LOG_SECRET: 'x'.repeat(16), ...variables });

test.each([
  ['LOG_SECRET', { LOG_SECRET: undefined }],
  ['API_KEYS[1]', { API_KEYS: 'web:a,hush' }],
  ['RATE_LIMIT', { RATE_LIMIT: 'sometimes' }],
  ['SCORERS', { SCORERS: '{"a": {"token": hush}}' }],
  ['SCORERS', { SCORERS: '{}' }],
  ['SCORERS.supplied', { SCORERS: { supplied: { kind: 'clef' } } }],
  ['SCORERS.a.kind', { SCORERS: { a: { kind: 'tritton', url } } }],
  ['SCORERS.a.url', { SCORERS: { a: { kind: 'triton' } } }],
  ['SCORERS.a.url', { SCORERS: { a: { kind: 'triton', url: 'https://me:hush@gpu.example.com' } } }],
  ['SCORERS.a.url', { SCORERS: { a: { kind: 'generative', model: 'qwen' } } }],
  ['SCORERS.a.token', { SCORERS: { a: { kind: 'triton', url, token: 'hush\nhush' } } }],
  ['SCORERS.a.timeout', { SCORERS: { a: { kind: 'triton', url, timeout: 5 } } }],
  ['SCORERS.a.fallback', { SCORERS: { a: { kind: 'triton', url, fallback: 'b' } } }],
  ['SCORERS.a.model', { SCORERS: { a: { kind: 'vllm', url } } }],
  [
    'SCORERS.a.template',
    { SCORERS: { a: { kind: 'generative', url, model: 'm', template: '{question}' } } },
  ],
  [
    'SCORERS.a.context_tokens',
    { SCORERS: { a: { kind: 'generative', url, model: 'm', context_tokens: 2048 } } },
  ],
])('a fault in %s is reported there, without its value (%#)', (path, variables) => {
  expect(() => parse(variables)).toThrow(
    expect.objectContaining({ path, message: expect.not.stringContaining('hush') }),
  );
});
