/** Options that several commands share. */
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';

export const DEFAULT_PORT = 8787;

/** A parser for a number between `min` and `max`. */
export function numberIn(
  min: number,
  max: number,
  kind: 'whole number' | 'number' = 'whole number',
) {
  return (text: string): number => {
    const value = text.trim() ? Number(text) : NaN;
    if (value >= min && value <= max && (kind === 'number' || Number.isInteger(value)))
      return value;
    throw new InvalidArgumentError(
      `Expected a ${kind} ${max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`}.`,
    );
  };
}

export function oneOf<T extends string>(choices: readonly T[]) {
  return (text: string): T => {
    const choice = choices.find((known) => known === text.trim());
    if (choice) return choice;
    throw new InvalidArgumentError(`Expected one of ${choices.join(', ')}.`);
  };
}

export function listOf<T>(parse: (text: string) => T) {
  return (text: string): T[] => text.split(',').map((item) => parse(item));
}

export const portOption = (port: number) =>
  new Option('--port <number>', 'the port to listen on; 0 picks a free one')
    .argParser(numberIn(0, 65535))
    .default(port);

export const modelOption = () =>
  new Option(
    '--model <name>',
    'a PRM, by Hugging Face name or folder (default: VersaPRM on a GPU, else the starter)',
  );

export const formatOption = () =>
  new Option('--format <name>', "the model's input format, where its name does not tell");

export const urlOption = () =>
  new Option('--url <url>', 'a stepvote server (default: the local one)').env('STEPVOTE_URL');

export const keyOption = () =>
  new Option('--key <key>', 'a key for that server').env('STEPVOTE_KEY');

export const jsonOption = () => new Option('--json', 'print JSON');

export const limitOption = () =>
  new Option('--limit <rows>', 'only the first rows').argParser(numberIn(1, Infinity));

export const seedOption = () =>
  new Option('--seed <number>', 'seeds every random choice')
    .argParser(numberIn(0, 2 ** 31 - 1))
    .default(0);

export const concurrencyOption = () =>
  new Option('--concurrency <number>', 'how many calls to make at once')
    .argParser(numberIn(1, 256))
    .default(4);
