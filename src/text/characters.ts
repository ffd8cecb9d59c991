/* eslint-disable no-control-regex -- Control characters are what this removes. */

const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;
const INVISIBLE = /[\0\u00ad\u200b\u2060\ufeff]|\x1b\[[\d;]{0,20}m/g;

/** The text as a reader sees it: no-break spaces as spaces, and no colour codes or padding. */
export function visible(text: string): string {
  return text.replace(ODD_SPACE, ' ').replace(INVISIBLE, '');
}

/** Line ends and outer spaces must not change a score, and half an emoji breaks tokenisers. */
export function tidy(text: string): string {
  return text.replace(/\r\n?/g, '\n').trim().toWellFormed();
}

/** Tokens that a server left in, such as `<|im_end|>`. GLM's box marks are kept: they hold its answer. */
const SPECIAL_TOKEN =
  /<[|｜](?!(?:begin|end)_of_box)[\w▁]{1,40}[|｜]>|<(?:eo[saet]|end_of_turn|turn\||EOS_TOKEN)>|(?<!<s>[^<]{0,200})<\/s>/g;

export const withoutSpecialTokens = (text: string): string => text.replace(SPECIAL_TOKEN, '');

/** Digits of any script as ASCII ones. Unicode lays each script's out in a run from zero to nine. */
export function asciiDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    let place = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0)! - place - 1))) place++;
    return String(place % 10);
  });
}
