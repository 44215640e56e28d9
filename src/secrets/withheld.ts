// Credentials that storyloop itself uses. They are taken out of `process.env`, so that no agent, check, hook or other
// program inherits them, wherever it is started.
const variables: Record<string, string> = {};
const secrets = new Map<string, string>();

export function withholdVariables(names: readonly string[]): void {
  for (const name of names) {
    const value = process.env[name];
    if (value === undefined) continue;
    variables[name] = value;
    delete process.env[name];
  }
}

/** For storyloop's own use, and for a controller that takes over from this process. */
export function withheldVariables(): Record<string, string> {
  return { ...variables };
}

/** Adds a value to those that are masked, like the secrets of the environment. `source` is what a message may call it. */
export function withholdSecret(secret: string, source: string): void {
  secrets.set(secret, source);
}

export function withheldSecrets(): ReadonlyMap<string, string> {
  return secrets;
}
