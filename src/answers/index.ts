export interface Reading {
  format: 'math' | 'text' | 'exact' | 'choice';
  /** Only with `choice`: the texts of options A, B, … */
  options?: readonly string[];
}

export function afterThinking(text: string): string | null {
  const close = text.lastIndexOf('</think>');
  if (close >= 0) return text.slice(close + '</think>'.length);
  return text.includes('<think>') ? null : text;
}

export function statedAnswer(text: string, reading: Reading): string | null {
  const box = text.lastIndexOf('\\boxed{');
  if (box >= 0) {
    const start = box + '\\boxed{'.length;
    for (let depth = 1, end = start; end < text.length; end++) {
      if (text[end] === '{') depth++;
      if (text[end] === '}' && --depth === 0) return readAnswer(text.slice(start, end), reading);
    }
  }
  const stated = /answer(?: is|:) ([^\n]{1,80}?)\.?$/i.exec(text.trimEnd().slice(-200));
  return stated ? readAnswer(stated[1]!, reading) : null;
}

export function findAnswer(text: string, reading: Reading): string | null {
  return statedAnswer(text, reading) ?? (reading.format === 'exact' ? text.trim() || null : null);
}

export function readAnswer(answer: string, reading: Reading): string | null {
  if (reading.format !== 'choice') return answer.trim() || null;
  return /\b[A-Z]\b/.exec(answer.toUpperCase())?.[0] ?? null;
}

export function answerKey(answer: string, reading: Reading): string {
  return reading.format === 'exact' ? answer : answer.toLowerCase().replace(/\s+/g, '');
}
