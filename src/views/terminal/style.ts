import { cut, widthOf } from '../../text/width.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Look = keyof typeof CODES;

/** A piece of a line. Its text has no escapes and no line breaks. */
export type Span = [text: string, look?: Look];

/** The spans as one line of at most `width` columns. */
export function paint(spans: Span[], width: number, colour: boolean): string {
  let [line, room] = ['', width];
  for (const [text, look] of spans) {
    if (room <= 0) break;
    const shown = cut(text, room);
    line += colour && look && shown.trim() ? `\u001b[${CODES[look]}m${shown}\u001b[0m` : shown;
    room = shown === text ? room - widthOf(shown) : 0;
  }
  return line.trimEnd();
}

/** Cut or padded to exactly `width` columns. */
export function cell(text: string, width: number): string {
  const shown = cut(text, width);
  return shown + ' '.repeat(Math.max(0, width - widthOf(shown)));
}
