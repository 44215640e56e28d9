import { splitLines } from './lines.ts';
/**
 * A `key: value` line, read without a YAML parser: real files break YAML's rules, and an edit must keep every other byte.
 * A line splits alike whether it was decoded as UTF-8 or byte by byte.
 */
export interface Field {
  key: string;
  /** Without quotes and comment. Nothing is unescaped. */
  value: string;
  /** Where the value begins in the line. */
  start: number;
}

// Pasted text may have a no-break space after a colon. It is one character in a decoded line and two in a raw one.
const COLON_AND_GAP = /:(?:[ \t]|\xc2?\xa0|$)/;
const LEADING_GAP = /^[ \t]*(?:\xc2?\xa0[ \t]*){0,100}/;

export function readField(line: string): Field | undefined {
  const from = indentOf(line);
  if (line[from] === '#') return undefined;
  const keyEnd = closingQuote(line, from);
  const rest = withoutComment(line, Math.max(from, keyEnd));
  const spaced = rest.search(COLON_AND_GAP);
  const offset = spaced < 0 ? rest.indexOf(':') : spaced;
  if (offset < 0) return undefined;
  const colon = Math.max(from, keyEnd) + offset;
  const key = (keyEnd < 0 ? line.slice(from, colon) : line.slice(from + 1, keyEnd)).trim();
  return { key, ...readValue(line, colon + 1) };
}

export function readValue(line: string, after: number): Omit<Field, 'key'> {
  const start = after + (LEADING_GAP.exec(line.slice(after))?.[0].length ?? 0);
  const quote = closingQuote(line, start);
  if (quote >= 0) return { value: line.slice(start + 1, quote), start: start + 1 };
  const value = line[start] === '#' ? '' : withoutComment(line, start);
  return { value, start: value === '' ? after : start };
}

/** The unindented fields of a file; the last of a name counts. */
export function topFields(text: string): Record<string, string> {
  const fields = splitLines(text).flatMap((line) => (indentOf(line) === 0 && readField(line)) || []);
  return Object.fromEntries(fields.map(({ key, value }) => [key, value]));
}

export function replaceValue(line: string, { value, start }: Omit<Field, 'key'>, word: string): string {
  const gap = value === '' && line[start - 1] === ':' ? ' ' : '';
  const rest = line.slice(start + value.length);
  return line.slice(0, start) + gap + word + (rest.startsWith('#') ? ' ' : '') + rest;
}

export function indentOf(line: string): number {
  const first = line.search(/[^ \t]/);
  return first < 0 ? line.length : first;
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(#|$)/.test(line);
}

function closingQuote(line: string, at: number): number {
  const mark = line[at];
  return mark === '"' || mark === "'" ? line.indexOf(mark, at + 1) : -1;
}

function withoutComment(line: string, from: number): string {
  const rest = line.slice(from);
  const comment = rest.search(/[ \t]#/);
  let end = comment < 0 ? rest.length : comment;
  while (rest[end - 1] === ' ' || rest[end - 1] === '\t') end--;
  return rest.slice(0, end);
}
