import { allSettings, quotedSettings } from './settings.ts';
import { evidentSecrets, presumedSecrets } from './values.ts';

/** Of a secret that has several lines, such as a private key, a line this long is masked by itself too. */
const SHORTEST_SECRET_LINE = 16;
const MASK = '[masked]';

/**
 * The values to mask, each with the name of a variable that holds it, if one does. Each of `settings` is the text of
 * a file of settings, and each of `others` that of source code or data.
 */
export function namedSecrets(
  env: Record<string, string | undefined>,
  settings: string[],
  others: string[] = [],
): Map<string, string> {
  const find = (values: [string, string | undefined][], rule: typeof evidentSecrets): [string, string][] =>
    values.flatMap(([name, value = '']) => rule(name, value).map((secret): [string, string] => [secret, name]));
  return new Map([
    ...find([...Object.entries(env), ...others.flatMap(quotedSettings)], evidentSecrets),
    ...find(settings.flatMap(allSettings), presumedSecrets),
  ]);
}

export function knownSecrets(...sources: Parameters<typeof namedSecrets>): string[] {
  return [...namedSecrets(...sources).keys()];
}

/** Replaces each secret, as it stands and as JSON escapes it. */
export function mask(text: string, secrets: readonly string[]): string {
  return formsOf(secrets).reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

/** Masks inside the strings, so that the result is JSON whatever the secrets are. */
export function maskedJson(value: unknown, secrets: readonly string[], indent?: number): string {
  return JSON.stringify(value, (_key, item) => (typeof item === 'string' ? mask(item, secrets) : item), indent);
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
