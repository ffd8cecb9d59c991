/** Figures as reports print them. An unknown one is a dash. */

export const fixed = (value: number | null, digits: number): string =>
  value === null || Number.isNaN(value) ? '-' : value.toFixed(digits);

export const percent = (share: number | null): string =>
  fixed(share === null ? null : share * 100, 1);

export const signed = (share: number): string => `${share < 0 ? '' : '+'}${percent(share)}`;
