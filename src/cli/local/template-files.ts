/** A Worker has no files, so each `template_file` in `SCORERS` is read here and sent as `template`. */
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { parseOrNull } from '../../lib/json';
import { decodeText } from '../../lib/validation';
import { Failure } from '../failure';

const Scorers = z.record(z.string(), z.looseObject({ template_file: z.string().optional() }));

/** Variables that are not valid are returned as they are, for their own schema to explain. */
export function withTemplateFiles(variables: Record<string, string>): Record<string, string> {
  const scorers = Scorers.safeParse(parseOrNull(variables.SCORERS ?? '')).data ?? {};
  if (!Object.values(scorers).some(({ template_file }) => template_file)) return variables;
  const inlined = Object.entries(scorers).map(([name, { template_file, ...config }]) => {
    if (!template_file) return [name, config];
    if ('template' in config) throw new Failure(`SCORERS.${name}: give template or template_file.`);
    return [name, { ...config, template: decodeText(readFileSync(template_file), template_file) }];
  });
  return { ...variables, SCORERS: JSON.stringify(Object.fromEntries(inlined)) };
}
