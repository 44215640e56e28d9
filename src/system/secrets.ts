import { parseEnv } from 'node:util';

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(KEY|TOKEN)S?(_|$)|(^|_)(PASS|PWD|PAT|AUTH|COOKIE|DSN|HEADERS)(_|$)/i;
const HARMLESS_NAME = /^PWD$|^GIT_CONFIG_KEY_|PUBLIC|PUBLISHABLE|_(FILE|PATH|DIR|SOCK|URL|URI|HOST|DOMAIN|NAME)$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
const SHORTEST_SECRET = 8;
/** Words, numbers and paths also turn up in code and logs, which masking them would garble. */
const ORDINARY_VALUE = /^([a-z]{1,15}|[A-Z]{1,15}|[\d.]{1,15}|[.~]{0,2}\/[\w.-]{1,15}\/[\w./ -]*)$/;
/** Of a secret that has several lines, such as a private key, a line this long is masked by itself too. */
const SHORTEST_SECRET_LINE = 16;
const MASK = '[masked]';

/** The values to mask: those of variables that are named like secrets, and the passwords in URLs. */
export function knownSecrets(env: Record<string, string | undefined>, envFileTexts: string[]): string[] {
  const files = envFileTexts.map((text) => parseEnv(text.trim().replace(/\r\n?/g, '\n')) as Record<string, string>);
  const values = [env, ...files].flatMap(Object.entries).flatMap(([name, value]) => secretsOf(name, value ?? ''));
  return [...new Set(values)].filter((value) => value.length >= SHORTEST_SECRET && !ORDINARY_VALUE.test(value));
}

/** Replaces each secret, as it stands and as JSON escapes it. */
export function mask(text: string, secrets: readonly string[]): string {
  return formsOf(secrets).reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

function secretsOf(name: string, value: string): string[] {
  const passwords = [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescapeUrl(password)]);
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name) ? [value.trim(), ...passwords] : passwords;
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
