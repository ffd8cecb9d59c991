/** The Worker's variables and secrets. The CLI checks them with the same schemas before it starts. */
import * as z from 'zod';
import { Label } from '../../lib/fields';
import { GeneratorConfig } from '../../llm/generator';
import { ScorersConfig } from '../../scorers';
import { Token, Url } from '../../upstream/config';

/** A variable that is set to nothing is not set. */
function optional<T extends z.ZodType>(schema: T) {
  return z.preprocess(
    (value) => (typeof value === 'string' && !value.trim() ? undefined : value),
    schema.optional(),
  );
}

/** A secret is always text, while `[vars]` may hold the object itself. */
function json<T extends z.ZodType>(schema: T) {
  return z.preprocess((value, context): unknown => {
    try {
      return typeof value === 'string' ? JSON.parse(value) : value;
    } catch {
      // The parser's own message would quote the text, tokens and all.
      context.addIssue('is not valid JSON');
      return z.NEVER;
    }
  }, schema);
}

/** Even of random letters and digits, fewer could be guessed in time. */
const MIN_KEY_LENGTH = 12;
const isLongEnough = (key: string): boolean => key.length >= MIN_KEY_LENGTH;
const TOO_SHORT = `needs at least ${MIN_KEY_LENGTH} characters in each key, and a comma separates keys; \`openssl rand -hex 24\` makes one`;

const NamedKey = z
  .string()
  .regex(/^[^:]{1,64}:\s*[!-~]+$/, 'expected name:key')
  .transform((entry) => {
    const colon = entry.indexOf(':');
    return { name: entry.slice(0, colon).trim(), key: entry.slice(colon + 1).trim() };
  })
  .refine(({ key }) => isLongEnough(key), TOO_SHORT);

function commaSeparated<T>(item: z.ZodType<T, string>) {
  const split = (list: string) =>
    list
      .split(/[,\n]/)
      .map((entry) => entry.trim())
      .filter(Boolean);
  return z.string().transform(split).pipe(z.array(item));
}

export const Access = z.object({
  ADMIN_KEY: optional(commaSeparated(Token).refine((keys) => keys.every(isLongEnough), TOO_SHORT)),
  API_KEYS: optional(commaSeparated(NamedKey)),
  CORS_ORIGINS: optional(commaSeparated(Url.transform((url) => new URL(url).origin))),
});

export const Settings = z.object({
  LOG_SECRET: z.string('must be set').min(16, 'needs at least 16 characters'),
  // With no GPU of its own, a deployment scores with the kind that needs the fewest calls.
  SCORERS: optional(json(ScorersConfig)).transform(
    (scorers) => scorers ?? ScorersConfig.parse({ clef: { kind: 'clef' } }),
  ),
  GENERATORS: optional(json(z.record(Label, GeneratorConfig))),
  RETENTION_DAYS: optional(z.coerce.number().positive()),
  LOG_CAPACITY_MB: optional(z.coerce.number().positive()),
  RATE_LIMIT: optional(z.union([z.boolean(), z.stringbool()], 'expected on or off')),
  RATE_PERIOD: optional(z.coerce.number().pipe(z.literal([10, 60], 'expected 10 or 60'))),
});
