import { parseEnv } from 'node:util';

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(KEY|TOKEN)S?(_|$)|(^|_)(PASS|PWD|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|HEADERS)(_|$)/i;
const HARMLESS_NAME =
  /^PWD$|^GIT_CONFIG_KEY_|PUBLIC|PUBLISHABLE|_(FILE|PATH|DIR|SOCK|URL|URI|HOST|DOMAIN|NAME|TYPE|MODE|METHOD|PROVIDER|STRATEGY|PREFIX|REGION)$/i;
const PASSWORD_NAME = /(PASSW(OR)?D|PASSPHRASE|SECRET(_KEY)?|(^|_)(PASS|PWD))$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
/** Settings are searched and not parsed: a file with a comment or a stray comma still holds its secrets. */
const JSON_PAIR = /"([\w.-]+)"\s*:\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*")/g;
const SHORTEST_SECRET = 8;
/** Words, numbers and paths also turn up in code and logs, which masking them would garble. */
const ORDINARY_VALUE = /^([a-z]{1,15}|[A-Z]{1,15}|[\d.]{1,15}|[.~]{0,2}\/[\w.-]{1,15}\/[\w./ -]*)$/;
/** What people set as a password where none is needed, alone or joined up. */
const STOCK_WORDS =
  /password|passwd|pass|secret|postgres(?:ql)?|mysql|mariadb|mongo|redis|rabbitmq|minio|database|db|testing|test|development|dev|production|localhost|local|example|default|changeme|changeit|administrator|admin|root|user|guest|super|your|my|required|optional|disabled|undefined|1234(?:5678?9?0?)?/gi;
/** Of a secret that has several lines, such as a private key, a line this long is masked by itself too. */
const SHORTEST_SECRET_LINE = 16;
const MASK = '[masked]';

/**
 * The values to mask: those of variables that are named like secrets, and the passwords in URLs.
 * Each text is that of an `.env` file, or of an agent's settings in JSON.
 */
export function knownSecrets(env: Record<string, string | undefined>, fileTexts: string[]): string[] {
  return [...namedSecrets(env, fileTexts).keys()];
}

/** The same values, each with the name of a variable that holds it. */
export function namedSecrets(env: Record<string, string | undefined>, fileTexts: string[]): Map<string, string> {
  const variables = [...Object.entries(env), ...fileTexts.flatMap((text) => variablesIn(text.trim()))];
  const named = variables.flatMap(([name, value]) => secretsOf(name, value ?? '').map((each) => [each, name] as const));
  return new Map(named.filter(([value]) => value.length >= SHORTEST_SECRET));
}

/** Replaces each secret, as it stands and as JSON escapes it. */
export function mask(text: string, secrets: readonly string[]): string {
  return formsOf(secrets).reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

/** Masks inside the strings, so that the result is JSON whatever the secrets are. */
export function maskedJson(value: unknown, secrets: readonly string[], indent?: number): string {
  return JSON.stringify(value, (_key, item) => (typeof item === 'string' ? mask(item, secrets) : item), indent);
}

function variablesIn(text: string): [string, string | undefined][] {
  const lines = text.startsWith('{') ? [] : Object.entries(parseEnv(text.replace(/\r\n?/g, '\n')));
  // `${NAME}` only refers to a variable.
  const given = [...text.matchAll(JSON_PAIR)].filter(([, , value = '']) => !value.includes('${'));
  return [
    ...lines,
    ...given.map(([, name = '', value = '']): [string, string] => [name.replaceAll('-', '_'), unquote(value)]),
  ];
}

function unquote(json: string): string {
  try {
    return JSON.parse(json);
  } catch {
    return json.slice(1, -1);
  }
}

function secretsOf(name: string, value: string): string[] {
  const passwords = [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescapeUrl(password)]);
  const named =
    SECRET_NAME.test(name) && !HARMLESS_NAME.test(name) ? [value.trim().replace(/^(Bearer|Basic|token)\s+/i, '')] : [];
  const isUnusual = (text: string): boolean => !ORDINARY_VALUE.test(text);
  const isPassword = (text: string): boolean => isUnusual(text) || text.replace(STOCK_WORDS, '') !== '';
  return [...named.filter(PASSWORD_NAME.test(name) ? isPassword : isUnusual), ...passwords.filter(isPassword)];
}

function unescapeUrl(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const knownForms = new WeakMap<readonly string[], string[]>();

/** Longest first, so that a secret which contains another goes whole. */
function formsOf(secrets: readonly string[]): string[] {
  let forms = knownForms.get(secrets);
  if (!forms) {
    const all = secrets
      .filter(Boolean)
      .flatMap((secret) => [secret, ...secret.split(/\r?\n/).filter((line) => line.length >= SHORTEST_SECRET_LINE)])
      // Twice, since an agent's JSON stream quotes tools that print JSON.
      .flatMap((secret) => [secret, escapeJson(secret), escapeJson(escapeJson(secret))]);
    forms = [...new Set(all)].sort((a, b) => b.length - a.length);
    knownForms.set(secrets, forms);
  }
  return forms;
}

function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
