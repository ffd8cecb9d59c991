/** Reads a verdict, and the probability of Yes, out of a generative scorer's reply. */
import { sum } from '../../lib/numbers';
import type { Choice, Token } from '../../llm/wire';
import { afterThinking } from '../../text/thinking';

export interface Opinion {
  /** The probability of Yes. Without log-probabilities, 1 or 0. */
  yes: number;
  /** The verdict that was written, which sampling can put on the other side. */
  saidYes: boolean;
}

/** "Yes" and "No" also occur inside the line, so the verdict is the word after all of it. */
const VERDICT =
  /(?:[*#> ]{0,4}verification\W{1,6})?is the (?:step|answer) correct\W{0,3}\(yes\/no\)\W{0,12}(yes|no)\b/gi;
const BARE_VERDICT = /^\W{0,12}(yes|no)\b/gi;

/** The reply without its thinking and its verdict line. */
export function analysisIn({ text }: Choice): string {
  return (afterThinking(text) ?? '').replace(new RegExp(`${VERDICT.source}[*.]*`, 'gi'), '').trim();
}

/**
 * The verdict that ends an analysis. One that is followed by more prose, or by a cut, is not
 * taken: the model may have been quoting.
 */
export function closingVerdict(choice: Pick<Choice, 'text' | 'cutOff' | 'tokens'>): Opinion | null {
  const text = afterThinking(choice.text) ?? '';
  const match = lastMatch(text, VERDICT);
  if (!match || choice.cutOff || /[\p{L}\p{N}]/u.test(text.slice(match.end))) return null;
  return opinionOf(match.word, choice.tokens, text.slice(match.end));
}

/** The verdict in a reply that was asked for nothing else. */
export function bareVerdict(choice: Choice): Opinion | null {
  const text = (afterThinking(choice.text) ?? '').trim();
  const match = lastMatch(text, BARE_VERDICT);
  if (match) return opinionOf(match.word, choice.tokens, text.slice(match.end));
  const closing = closingVerdict(choice);
  if (closing) return closing;
  // A model that will not keep to one word still shows its leaning in its first token.
  const yes = text === choice.text.trim() ? shareOfYes(choice.tokens[0]) : null;
  return yes === null ? null : { yes, saidYes: yes >= 0.5 };
}

/** Tokens may or may not cover the thinking, so the verdict's is found by counting from the end. */
function opinionOf(word: string, tokens: Token[], textAfter: string): Opinion {
  const repeats = textAfter.match(new RegExp(`(?<![a-z])${word}(?![a-z])`, 'gi'))?.length ?? 0;
  const token = tokens.filter((other) => wordOf(other) === word).at(-1 - repeats);
  const saidYes = word === 'yes';
  return { saidYes, yes: shareOfYes(token) ?? Number(saidYes) };
}

function shareOfYes(token: Token | undefined): number | null {
  // Without alternatives there is no share to take. Ollama can leave the sampled token out of them.
  if (!token?.top_logprobs?.length) return null;
  const listed = token.top_logprobs.some((other) => other.token === token.token);
  const alternatives = listed ? token.top_logprobs : [...token.top_logprobs, token];
  const massOf = (word: string) =>
    sum(
      alternatives
        .filter((other) => wordOf(other) === word)
        .map(({ logprob }) => Math.exp(logprob ?? -Infinity)),
    );
  const [yes, no] = [massOf('yes'), massOf('no')];
  return yes + no > 0 ? yes / (yes + no) : null;
}

function wordOf({ token }: Pick<Token, 'token'>): string {
  return token.replace(/[^a-z]/gi, '').toLowerCase();
}

function lastMatch(text: string, pattern: RegExp): { word: string; end: number } | null {
  const match = [...text.matchAll(pattern)].at(-1);
  return match ? { word: match[1]!.toLowerCase(), end: match.index + match[0].length } : null;
}
