/** Joins a bare answer to the one fuller form of it that its pool has: `12` to `12 cm`. */
import { groupBy } from '../lib/numbers';
import type { Forms } from './keys/forms';
import type { Cues } from './question/cues';

/**
 * For each key, the forms of the answer that it votes as. Beside `12 cm` and `12 m`, `12` stays
 * itself, and two fuller forms never join each other. The order of `answers` makes no difference.
 */
export function joinToFullerForms(answers: readonly Forms[], cues: Cues): Map<string, Forms> {
  const byKey = new Map(
    Array.from(
      groupBy(answers, ({ key }) => key),
      ([key, spellings]) => [key, shared(spellings)],
    ),
  );
  const shortFor = new Map<string, Forms[]>();
  for (const forms of byKey.values()) {
    for (const key of forms.shorter) shortFor.set(key, [...(shortFor.get(key) ?? []), forms]);
  }

  const joined = new Map<string, Forms>();
  function fullest(forms: Forms): Forms {
    const known = joined.get(forms.key);
    if (known) return known;
    joined.set(forms.key, forms);
    const fuller = [
      ...[forms.key, ...forms.aliases].flatMap((key) => shortFor.get(key) ?? []),
      ...forms.aliases.flatMap((key) => byKey.get(key) ?? []),
    ];
    const choices = [...new Set(fuller.map(fullest))];
    // Asked how many chromosomes, `23` means `23 chromosomes` and not `23 pairs`.
    const asked =
      choices.length > 1 ? choices.filter(({ counted }) => cues.mentions(counted ?? '')) : choices;
    if (asked.length === 1) joined.set(forms.key, asked[0]!);
    return joined.get(forms.key)!;
  }
  for (const forms of byKey.values()) fullest(forms);
  return joined;
}

/** Only what holds of every spelling of a key: `50` is short for `50%`, but not for `0.5`. */
function shared([first, ...others]: Forms[]): Forms {
  const inAll = (list: 'shorter' | 'aliases'): string[] =>
    first![list].filter((key) => others.every((forms) => forms[list].includes(key)));
  return { ...first!, shorter: inAll('shorter'), aliases: inAll('aliases') };
}
