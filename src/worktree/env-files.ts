import { basename } from 'node:path';
import { readBlobs } from '../git/blobs.ts';
import type { FileChange } from '../git/changes.ts';
import { allSettings } from '../secrets/settings.ts';
import { evidentSecrets, randomPieces } from '../secrets/values.ts';
import { isEnvFile } from './copied-files.ts';

const LARGEST_READ = 256 * 1024;
/** By convention these are one machine's own, whatever they hold today. */
const PERSONAL = /^\.env$|\.local$/;
const PLACEHOLDER =
  /test|dummy|fake|mock|example|sample|placeholder|change.?me|not.?(?:a.?)?(?:real|secret)|local|dev/i;

/** The new env files that may not be committed. One that is meant to be shared, as `.env.test` is, may if its values are plainly made up. */
export async function privateEnvFiles(dir: string, changes: FileChange[]): Promise<FileChange[]> {
  const added = changes.filter(({ kind, path }) => kind === 'added' && isEnvFile(path));
  const harmless = new Set<string>();
  for await (const [oid, content] of readBlobs(
    dir,
    added.map((file) => file.oid),
    LARGEST_READ,
  )) {
    if (!content.includes(0) && allSettings(content.toString()).every(isHarmless)) harmless.add(oid);
  }
  return added.filter(({ path, oid }) => PERSONAL.test(basename(path)) || !harmless.has(oid));
}

export function describeEnvFile({ path }: FileChange): string {
  return PERSONAL.test(basename(path))
    ? `${path} would be committed, and such files hold secrets. Delete it, or add it to .gitignore.`
    : `${path} would be committed, and a value in it looks like a secret. Use plain placeholders such as "test-secret", or add it to .gitignore.`;
}

function isHarmless([name, value]: [string, string]): boolean {
  return randomPieces(value).length === 0 && evidentSecrets(name, value).every((secret) => PLACEHOLDER.test(secret));
}
