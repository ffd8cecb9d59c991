/** What a scorer's scores on sound and faulty twins say about it. */
import { coinTail } from '../../lib/statistics';

export interface Pair {
  sound: number;
  faulty: number;
}

/** `weak` is no failure: a dozen cases cannot show that a scorer is useless. */
export type Status = 'ok' | 'weak' | 'constant' | 'inverted' | 'unreachable';

export interface Diagnosis {
  status: Status;
  /** The likely cause, and what to do. */
  advice?: string;
}

/** Scores that all lie this close together choose nothing. */
const LEAST_SPREAD = 0.001;
/** How seldom a coin may split the pairs as unevenly. */
const BY_CHANCE = 0.1;

export function tally(pairs: readonly Pair[]): { lower: number; higher: number } {
  return {
    lower: pairs.filter(({ sound, faulty }) => faulty < sound).length,
    higher: pairs.filter(({ sound, faulty }) => faulty > sound).length,
  };
}

export function diagnose(pairs: readonly Pair[], kind: string): Diagnosis {
  const scores = pairs.flatMap(({ sound, faulty }) => [sound, faulty]);
  const { lower, higher } = tally(pairs);
  const isJudge = kind === 'generative' || kind === 'clef';
  if (Math.max(...scores) - Math.min(...scores) < LEAST_SPREAD || lower + higher === 0) {
    const cause = isJudge
      ? 'The model may be too small to judge, or its template may not suit it.'
      : 'The model may be no PRM, or be read in the wrong format.';
    return { status: 'constant', advice: `It scores sound and faulty solutions alike. ${cause}` };
  }
  if (coinTail(lower, lower + higher) <= BY_CHANCE) {
    const cause = isJudge
      ? 'Its template may ask whether there is a fault, where Yes must mean correct.'
      : 'Its labels for good and bad may be swapped: check its format.';
    return { status: 'inverted', advice: `It prefers the faulty solutions. ${cause}` };
  }
  if (coinTail(higher, lower + higher) <= BY_CHANCE) return { status: 'ok' };
  return {
    status: 'weak',
    advice:
      'It does no better than chance on these easy cases. Check its model and format, and measure it with `stepvote eval`.',
  };
}

/** By the words of the server's message. */
const REMEDIES: [RegExp, string][] = [
  [/token or plan/, 'Check its token, or whether its model needs a paid plan.'],
  [/configured model/, "Check its model's name, and the path of its url."],
  [/in time/, 'It may be loading, or too slow for its timeout_ms.'],
  [/quota/, 'Use the Paid plan, or another scorer.'],
  [/overloaded/, 'Try again when it is less busy.'],
  [/no sense|rejected/, 'Check that its kind and model match what its url serves.'],
  [
    /be reached/,
    'Check that it is running, and its url. A deployed Worker needs a public hostname, and a local one has no Workers AI.',
  ],
];

export function diagnoseFailure(message: string): Diagnosis {
  const remedy = REMEDIES.find(([words]) => words.test(message))?.[1] ?? "See its server's log.";
  return { status: 'unreachable', advice: `${message} ${remedy}` };
}
