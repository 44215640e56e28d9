import { parseEnv } from 'node:util';

// Files are searched and not parsed: one of an unknown format, or with a stray comma, still holds its secrets.

/** A value in a file. `name` is empty where none stands before it, as in a key file. */
export type Setting = [name: string, value: string];

/** `"name": "value"`, `name = 'value'` and `'name' => 'value'`, anywhere in a line. */
const QUOTED = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?::|=>?)\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')/g;
const ELEMENT = /<([\w.-]{1,100})>([^<>\n]+)<\//g;
/** A line of an env, INI or YAML file, also one that is commented out. npm puts the registry's address before the name. */
const LINE = /^[\s#;-]{0,40}(?:export\s+|\/\/[^\s=]+:)?([@\w.:-]{1,100}?)[ \t]*(?:=[ \t]*|:[ \t]+)([^\s"'=].*)$/;
const NETRC_PASSWORD = /(?:^|\b(?:login|machine) \S+)[ \t]*\bpassword[ \t]+(\S+)/gm;
const PGPASS_PASSWORD = /^(?:[^\s:#]+):(?:\d+|\*):(?:[^\s:]+:){2}(\S+)$/gm;

/** The quoted values that have a name. In source code nothing else is a value. */
export function quotedSettings(text: string): Setting[] {
  return [...text.matchAll(QUOTED)].map(([, name = '', value = '']) => [name, unquote(value)]);
}

/** Every value in a file of settings, whatever its format. */
export function allSettings(file: string): Setting[] {
  const text = file.replace(/\r\n?/g, '\n').trim();
  const passwords = [NETRC_PASSWORD, PGPASS_PASSWORD].flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...multiLineSettings(text),
    ...text.split('\n').flatMap(settingsInLine),
    ...passwords.map(([, value = '']): Setting => ['password', value]),
  ];
}

function multiLineSettings(text: string): Setting[] {
  const variables = Object.entries(text.startsWith('{') ? {} : parseEnv(text)) as Setting[];
  return variables.filter(([name, value]) => /^\w+$/.test(name) && value.includes('\n'));
}

function settingsInLine(line: string): Setting[] {
  const [, name, value] = LINE.exec(line) ?? [];
  // To a shell a `#` inside a word is part of it, and to dotenv it starts a comment.
  if (name && value && !/^[[{]/.test(value))
    return [...new Set([/\s#.*/, /#.*/].map((comment) => value.replace(comment, '').trim()))].map((each) => [
      name,
      each,
    ]);
  const elements = [...line.matchAll(ELEMENT)].map(([, tag = '', inner = '']): Setting => [tag, inner]);
  const rest = line.replace(QUOTED, ' ').replace(ELEMENT, ' ');
  const words = rest.split(/[\s"'`,;()[\]{}<>]+/).filter(Boolean);
  return [...quotedSettings(line), ...elements, ...words.map((word): Setting => ['', word])];
}

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}
