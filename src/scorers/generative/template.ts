/** A generative scorer's prompt, as an operator writes it or as R-PRM's authors published theirs. */
import * as z from 'zod';
import { parseOrNull } from '../../lib/json';
import type { Judged } from '../scorer';

export interface Template {
  judges: Judged;
  system?: string;
  /** With named placeholders, such as `{question}`. */
  user: string;
  /** Stands for `{previous_steps}` at a first step. */
  noPreviousSteps: string;
  /** Set where the prompt belongs to a published method that samples with one. */
  top_p?: number;
}

const FIELDS = {
  steps: ['question', 'previous_steps', 'step'],
  answers: ['question', 'answer'],
} satisfies Record<Judged, string[]>;

/** Part of the input format of R-PRM's checkpoint: its data has this before every first step. */
const R_PRM_FIRST_STEP = 'Since the Now Step is the first step, there are no Previous Steps.';

/** One ChatML turn. The last line of R-PRM's file writes its line breaks as a backslash and an n. */
const TURN = /<\|im_start\|>(system|user)[ \t]*(?:\n|\\n)(.*?)<\|im_end\|>/gs;

/** R-PRM's prompt is published in this form too. */
const JsonFile = z.object({ template: z.string(), 'system-prompt': z.string().optional() });

/** Null when it lacks a placeholder. */
export function readTemplate(text: string, judges: Judged): Template | null {
  const { system, user } = turnsIn(text);
  const fields = FIELDS[judges];
  if (fields.every((field) => user.includes(`{${field}}`)))
    return { judges, system, user, noPreviousSteps: '' };

  if (user.match(/\{\}/g)?.length !== fields.length) return null;
  const unused = [...fields];
  const named = user.replace(/\{\}/g, () => `{${unused.shift()!}}`);
  return { judges, system, user: named, noPreviousSteps: R_PRM_FIRST_STEP, top_p: 0.95 };
}

export function placeholdersFor(judges: Judged): string {
  const fields = FIELDS[judges];
  return `must hold ${fields.map((field) => `{${field}}`).join(', ')}, or ${fields.length} of {} in that order`;
}

function turnsIn(text: string): Pick<Template, 'system' | 'user'> {
  const file = JsonFile.safeParse(parseOrNull(text));
  if (file.success) return { system: file.data['system-prompt'], user: file.data.template };
  const unix = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const turns = new Map(Array.from(unix.matchAll(TURN), ([, role, content]) => [role, content]));
  return { system: turns.get('system'), user: turns.get('user') ?? unix };
}
