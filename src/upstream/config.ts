import * as z from 'zod';

export const Url = z
  .url({ protocol: /^https?$/, error: 'expected an http or https URL', abort: true })
  .refine(
    (url) => !/[?#]|^\w+:\/\/[^/]*@/.test(url),
    'must have no credentials, query or fragment; use token',
  )
  .transform((url) => url.replace(/\/+$/, ''));

/** One URL, or a list of replicas. Either way the result is a list. */
export function urlsOf<T extends z.ZodType<string>>(url: T) {
  const list = z
    .array(url)
    .min(1, 'needs at least one URL')
    .refine((urls) => new Set(urls).size === urls.length, 'lists a URL twice');
  return z
    .union([list, url], 'expected an http or https URL, or a list of them')
    .transform((urls) => [urls].flat() as string[]);
}

export const Token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces');
