/** Spoils one middle step of a sound solution. A step scorer notices at that step; an answer scorer does not. */
import { mean } from '../lib/numbers';
import { shuffled, type Random } from '../lib/random';
import { shareTrue } from '../lib/statistics';

/** The best way first: a calculation's result, then any number but a step's own, then a claim. */
const CORRUPTIONS: [RegExp, (found: string, random: Random) => string][] = [
  [/(?<== ?[\\$]{0,2}-?)\d+(?![\d,.]*\s*[-+*/×\\^]\s*\w)/g, changeNumber],
  [/(?<!^[#*\s(]{0,8}(?:step )?|\d)\d+/gi, changeNumber],
  [
    /\b(?:is|are|was|were|does|must|will|should)(?: not)?\b/g,
    (verb) => (verb.endsWith(' not') ? verb.slice(0, -4) : `${verb} not`),
  ],
];

/** Changes the last digit, which keeps the number's length and so its tokens' count. */
function changeNumber(digits: string, random: Random): string {
  return digits.slice(0, -1) + String((Number(digits.at(-1)) + 1 + Math.floor(random() * 9)) % 10);
}

/** Null when the solution has no middle step that can be spoilt. */
export function corrupt(
  steps: readonly string[],
  random: Random,
): { steps: string[]; step: number } | null {
  const middle = shuffled([...steps.entries()].slice(1, -1), random);
  for (const [pattern, change] of CORRUPTIONS) {
    for (const [step, text] of middle) {
      const found = [...text.matchAll(pattern)].at(-1);
      if (!found) continue;
      const spoilt =
        text.slice(0, found.index) +
        change(found[0], random) +
        text.slice(found.index + found[0].length);
      return { steps: steps.with(step, spoilt), step };
    }
  }
  return null;
}

export interface Probe {
  step: number;
  before: number[];
  after: number[];
}

export type ProbeReport = ReturnType<typeof reportOnProbes>;

export function reportOnProbes(probes: readonly Probe[]) {
  const at = (stepOf: (probe: Probe) => number) => {
    const falls = probes.map(
      (probe) => probe.before.at(stepOf(probe))! - probe.after.at(stepOf(probe))!,
    );
    return { fell: shareTrue(falls.map((fall) => fall > 0)), mean_fall: mean(falls) };
  };
  return {
    solutions: probes.length,
    corrupted_step: at(({ step }) => step),
    last_step: at(() => -1),
  };
}
