import * as z from 'zod';

export const Url = z
  .url({ protocol: /^https?$/, error: 'expected an http or https URL', abort: true })
  .refine(
    (url) => !/[?#]|^\w+:\/\/[^/]*@/.test(url),
    'must have no credentials, query or fragment; use token',
  )
  .transform((url) => url.replace(/\/+$/, ''));

export const Token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces');
