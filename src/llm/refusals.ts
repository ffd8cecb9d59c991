/** The optional parts of a chat call that a server has turned out to lack. */

export type Feature = 'n' | 'logprobs' | 'max_tokens';

/** What a server does can hang on the other settings: vLLM refuses `n` only at temperature 0. */
export type Settings = Record<string, unknown>;

/** A lesson drawn from one unlucky call must not last for an isolate's life. */
const KEPT_MS = 600_000;
const MAX_KEPT = 256;

/** These change from call to call, and no server's support for `n` hangs on them. */
const INCIDENTAL = new Set(['messages', 'seed', 'max_tokens']);

export class Refusals {
  /** `n` is the least number that was refused, since a server may have a limit on it. */
  readonly #known = new Map<string, { n: number; until: number }>();

  constructor(private readonly now: () => number = Date.now) {}

  has(feature: Feature, settings: Settings, n: number): boolean {
    const known = this.#known.get(keyOf(feature, settings));
    return !!known && this.now() < known.until && (feature !== 'n' || n >= known.n);
  }

  add(feature: Feature, settings: Settings, n: number): void {
    if (this.has(feature, settings, n)) return;
    if (this.#known.size >= MAX_KEPT) this.#known.delete(this.#known.keys().next().value!);
    this.#known.set(keyOf(feature, settings), { n, until: this.now() + KEPT_MS });
  }
}

/** Servers word a refusal of `n` in too many ways to list, so it is always a suspect, and the last. */
export function suspectsIn(message: string): Feature[] {
  const named: [Feature, RegExp][] = [
    ['logprobs', /logprob/i],
    ['max_tokens', /max_tokens.{0,80}use.{0,5}max_completion_tokens/is],
  ];
  return [...named.flatMap(([feature, words]) => (words.test(message) ? [feature] : [])), 'n'];
}

/** A server names the other features when it refuses them, so those hold whatever the settings. */
function keyOf(feature: Feature, settings: Settings): string {
  if (feature !== 'n') return feature;
  const given = Object.keys(settings).filter(
    (name) => !INCIDENTAL.has(name) && settings[name] !== undefined,
  );
  // vLLM takes any temperature this near to 0 for greedy decoding.
  const greedy = Number(settings.temperature) < 1e-5;
  return [feature, greedy, ...given.sort()].join();
}
