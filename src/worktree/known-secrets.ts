import { join } from 'node:path';
import { tryGit } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { namedSecrets } from '../secrets/secrets.ts';
import { withheldSecrets, withheldVariables } from '../secrets/withheld.ts';
import { readIfPresent, statIfPresent } from '../system/read-file.ts';
import type { CopiedFiles } from './copied-files.ts';
import { findCopiedFiles, isEnvFile } from './copied-files.ts';

const AGENT_SETTINGS = /(^|\/)(\.mcp\.json|\.claude\/settings(\.local)?\.json|\.codex\/(config\.toml|auth\.json))$/;
const SOURCE_OR_PROSE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|dart|cs|php|[ch](pp)?|mdx?|html?|s?css|svg|map|sql|csv|lock)$/;
/** A larger file is data, whose values are no more secret than a database's. */
const LARGEST_SETTINGS = 64 * 1024;
const LARGEST_SEARCHED = 1024 * 1024;

/** The secrets of the environment and of the copied files, each with the name of its variable if it has one. */
export function findSecrets(
  env: Record<string, string | undefined>,
  { files, named }: CopiedFiles,
  fileOf: (path: string) => string,
): Map<string, string> {
  const [settings, others]: [string[], string[]] = [[], []];
  // The rest of what is copied are the instructions and scripts of tools.
  for (const path of new Set([...named, ...files.filter((each) => isEnvFile(each) || AGENT_SETTINGS.test(each))])) {
    const size = statIfPresent(fileOf(path))?.size ?? 0;
    const content = size <= LARGEST_SEARCHED ? readIfPresent(fileOf(path)) : undefined;
    if (!content || (content.includes(0) && !isEnvFile(path))) continue;
    const isSettings = isEnvFile(path) || (size <= LARGEST_SETTINGS && !SOURCE_OR_PROSE.test(path));
    // Windows' tools save an env file as UTF-16, and its values are no less secret for that.
    (isSettings ? settings : others).push(content.toString(content.includes(0) ? 'utf16le' : 'utf8'));
  }
  return new Map([...namedSecrets({ ...withheldVariables(), ...env }, settings, others), ...withheldSecrets()]);
}

/** For a command that has no workspace. `copy` is the config's. */
export async function projectSecrets(repo: Repository, copy: string[]): Promise<Map<string, string>> {
  return findSecrets(process.env, await findCopiedFiles(repo, copy), (path) => join(repo.top, path));
}

/** A value that a commit has already, such as a sample password, is no secret to guard. */
export async function isCommitted(top: string, commit: string, line: string): Promise<boolean> {
  return (await tryGit(top, ['grep', '-qF', '-f', '-', commit, '--'], { input: line })).ok;
}

/**
 * The line by which a secret is searched for. The first and last lines of a private key would match any other key too.
 */
export function longestLine(secret: string): string {
  return secret.split(/\r?\n/).reduce((a, b) => (b.length > a.length ? b : a));
}
