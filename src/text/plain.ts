import { stripVTControlCharacters } from 'node:util';

/** Text from a user or an agent, with nothing left that a terminal would act on. Line breaks and tabs stay. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

/** A word as it must be typed in a shell. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The text on one line, cut to this many characters, with an ellipsis if anything was cut. */
export function clip(text: string, length: number): string {
  const line = oneLine(text.slice(0, length * 4));
  return line.length > length ? `${line.slice(0, length)}…` : line;
}
