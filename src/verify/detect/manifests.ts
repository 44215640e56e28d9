import { parse as parseToml } from 'smol-toml';

export type Fields = Record<string, unknown>;

/** The fields of a manifest, or undefined if it does not parse. */
export function parseFields(text: string, parse: (text: string) => unknown = JSON.parse): Fields | undefined {
  try {
    return fieldsOf(parse(text.trim()));
  } catch {
    return undefined;
  }
}

/** The tables of a TOML file. There are none if it does not parse: the tool that reads it will say why. */
export function tomlFields(text: string): Fields {
  return parseFields(text, parseToml) ?? {};
}

/** The table that the keys lead to. It is empty where the manifest has anything else there. */
export function fieldsOf(value: unknown, ...keys: string[]): Fields {
  const fields = typeof value === 'object' && value !== null ? (value as Fields) : {};
  const [key, ...rest] = keys;
  return key === undefined ? fields : fieldsOf(fields[key], ...rest);
}

/** A string, or the strings in a list. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** The entries of a table whose values are strings. */
export function stringFields(value: unknown): Map<string, string> {
  return new Map(
    Object.entries(fieldsOf(value)).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}

/** The sections of a TOML or INI file whose header line matches. */
export function sections(text: string, header: RegExp): string {
  return text
    .split(/^(?=\[)/m)
    .filter((section) => header.test(section.split('\n', 1)[0] ?? ''))
    .map((section) => section.trim())
    .join('\n');
}
