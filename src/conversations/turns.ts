/** A conversation as any provider's SDK holds it, read into turns of plain text. */
import { tidy } from '../text/characters';
import { partsOf, textOf } from './content';
import { fromLangChain } from './langchain';
import { stringIn, unreadableIn, type Fields, type Part, type Unreadable } from './parts';

export const SPEAKERS = {
  system: 'System',
  developer: 'System',
  user: 'User',
  assistant: 'Assistant',
  model: 'Assistant',
  tool: 'Tool',
  function: 'Tool',
} as const;

export type Role = keyof typeof SPEAKERS;

export interface Turn {
  speaker: (typeof SPEAKERS)[Role];
  /** Tool calls are written out. Blank when the turn has nothing that a scorer can read. */
  text: string;
  callsTools: boolean;
  unreadable: Unreadable[];
  /** The index of the message that it came from. */
  message: number;
}

/** A message is one turn, except that each tool's result in it is a turn of its own. */
export function turnsOf(messages: readonly object[]): Turn[] {
  return (messages as readonly Fields[]).map(fromLangChain).flatMap((fields, message) => {
    const role = stringIn(fields.role ?? (fields.type == null ? 'user' : 'assistant'));
    // LangChain's generic message may have any role.
    const speaker = Object.hasOwn(SPEAKERS, role) ? SPEAKERS[role as Role] : 'User';
    const runs: { speaker: Turn['speaker']; parts: Part[] }[] = [];
    for (const part of partsOf(fields)) {
      const last = runs.at(-1);
      if (part.kind === 'result') runs.push({ speaker: 'Tool', parts: [part] });
      else if (last && last.parts[0]!.kind !== 'result') last.parts.push(part);
      else runs.push({ speaker, parts: [part] });
    }
    if (runs.length === 0) runs.push({ speaker, parts: [] });
    return runs.map(({ speaker, parts }) => ({
      speaker,
      text: tidy(textOf(parts, speaker === 'Assistant' ? '' : '\n')),
      callsTools: parts.some(({ kind }) => kind === 'call'),
      unreadable: unreadableIn(parts),
      message,
    }));
  });
}
