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
