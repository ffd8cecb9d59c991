/** Gives an answer its key, and the keys of its other forms. */
import type { Rules } from '../question/rules';
import { codeKey, isCodeLike, jsonKey } from './code';
import { dateKey } from './dates';
import { onlyKey, type Forms } from './forms';
import { mathForms } from './math';
import { textKey } from './text';

/** `isCode` is true for what came out of a code block, whatever it looks like. */
export function formsOf(answer: string, rules: Rules, isCode = false): Forms {
  if (rules.format === 'choice') return onlyKey(answer);
  if (rules.format === 'exact') return onlyKey(jsonKey(answer, true) ?? answer.trim());

  // A short list of numbers may be an interval or a vector, which has other spellings too.
  const isNumbers = rules.format === 'math' && /^[\d\s.,[\]-]{1,200}$/.test(answer);
  const json = isNumbers ? null : jsonKey(answer);
  if (json !== null) return onlyKey(json);
  if (!isNumbers && isCodeLike(answer)) return onlyKey(codeKey(answer));

  const forms = withLabelOptional(answer, rules);
  // One line of code keeps every character. The same line in running text may still join it.
  return isCode && !isNumbers ? { ...onlyKey(codeKey(answer)), shorter: [forms.key] } : forms;
}

/** `Sentiment: positive` is a fuller form of `positive`, as `x = 4` is of `4`. */
function withLabelOptional(answer: string, rules: Rules): Forms {
  const [, label, value] = /^\**(\p{L}[\p{L} ]{1,25})\**:\** ([^:]+)$/u.exec(answer) ?? [];
  if (!label) return valueForms(answer, rules);
  const { key, shorter } = valueForms(value!, rules);
  return { key: `${textKey(label)}: ${key}`, shorter: [key, ...shorter], aliases: [] };
}

function valueForms(answer: string, rules: Rules): Forms {
  const date = dateKey(answer);
  if (date !== null) return onlyKey(date);
  const isIdentifier = rules.digitsAreText && /^v?[\d. -]+$/.test(answer);
  return rules.format === 'math' && !isIdentifier
    ? mathForms(answer, rules)
    : onlyKey(textKey(answer, rules.caseSensitive));
}
