/** A reply made ready to search: cleaned, cut where it runs on, and with its code blocks located. */
import { visible, withoutSpecialTokens } from '../../text/characters';
import { fencesIn, type Fence } from '../../text/fences';
import { blankedOut } from '../../text/spans';
import type { Cues } from '../question/cues';
import { ANSWER } from './words';

export interface Reply {
  text: string;
  /** The same, with its code blocks blanked out. */
  prose: string;
  fences: Fence[];
  cues: Cues;
}

/** How much of a reply's end is searched, which bounds the time and memory that one can take. */
export const SEARCHED = 100_000;

/** A model prompted with examples may run on, to a question of its own or a recap of the others. */
const RUN_ON =
  /\n\**(?:Q|(?:\w{3,9} )?(?:[Qq]uestion|[Pp]roblem)|Exercise|Human|User|Frage|Pregunta|Вопрос|问题|問題)\**[:：](?<question>[^\n]{0,200})|(?:summari[sz]|combin)(?:e|ing) all the answers|总结(?:以上|所有){1,2}(?:问题的)?答案/g;
const ANSWERED = new RegExp(String.raw`${ANSWER}\W{0,3}(?:[:：是]|is )|\\boxed|####`, 'i');

/** Working that a prompt asked for in tags. It is scored, but its drafts are not the answer. */
const WORKING_BLOCK = /^<(reasoning|scratchpad|analysis)>[^]*?<\/\1>(?=[^])/;

export function prepare(written: string, cues: Cues): Reply {
  const clean = withoutSpecialTokens(visible(written.slice(-SEARCHED))).trim();
  const text = withoutRunOn(clean.replace(WORKING_BLOCK, ''), cues).trim();
  const fences = fencesIn(text);
  return { text, prose: blankedOut(text, fences), fences, cues };
}

export const onlyFence = ({ text, fences: [fence] }: Reply): Fence | undefined =>
  fence?.start === 0 && fence.end === text.length ? fence : undefined;

function withoutRunOn(text: string, cues: Cues): string {
  if (text.search(RUN_ON) < 0) return text;
  const answered = text.search(ANSWERED);
  if (answered < 0) return text;
  RUN_ON.lastIndex = answered;
  const runOn = RUN_ON.exec(text);
  RUN_ON.lastIndex = 0;
  // The user may have asked several questions, which the reply repeats.
  const wasAsked = cues.mentions(runOn?.groups?.question?.replaceAll('*', '').trim() ?? '');
  return runOn && !wasAsked ? text.slice(0, runOn.index) : text;
}
