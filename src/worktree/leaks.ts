import { readBlobs } from '../git/blobs.ts';
import type { FileChange } from '../git/changes.ts';
import { changesBetween } from '../git/changes.ts';
import { git, tryGit } from '../git/git.ts';
import { withFiles } from '../git/scratch-index.ts';
import { mask } from '../secrets/secrets.ts';
import { findTokens } from '../secrets/token-shapes.ts';
import { privateEnvFiles } from './env-files.ts';
import { isCommitted, longestLine } from './known-secrets.ts';
import { isStray } from './snapshot.ts';
import type { Workspace } from './workspace.ts';
import type { Leased } from './worktree.ts';
/** A file that would bring secrets into the repository. */
export interface Leak extends FileChange {
  values: string[];
}

type Secrets = Pick<Workspace, 'secrets'>;

const LARGEST_SEARCHED = 64 * 1024 * 1024;
/** What each blob was found to hold, for each list of secrets. An attempt asks about the same blobs several times. */
const searched = new WeakMap<string[], Map<string, string[]>>();

/** Known secrets and well-known shapes of tokens, unless some file of `base` has the value already. */
export async function findLeaks(workspace: Secrets, dir: string, base: string, changes: FileChange[]): Promise<Leak[]> {
  const files = changes.filter(({ mode }) => mode.startsWith('100'));
  const held = await searchBlobs(workspace, dir, files);
  const leaks: Leak[] = [];
  const isOld = new Map<string, boolean>();
  for (const file of files) {
    const found = held.get(file.oid) ?? [];
    for (const value of found.filter((each) => !isOld.has(each)))
      isOld.set(value, await isCommitted(dir, base, longestLine(value)));
    const values = found.filter((value) => !isOld.get(value));
    if (values.length > 0) leaks.push({ ...file, values });
  }
  return leaks;
}

async function searchBlobs({ secrets }: Secrets, dir: string, files: FileChange[]): Promise<Map<string, string[]>> {
  const held = searched.get(secrets) ?? new Map<string, string[]>();
  searched.set(secrets, held);
  const paths = new Map(files.filter(({ oid }) => !held.has(oid)).map(({ oid, path }) => [oid, path]));
  for await (const [oid, content] of readBlobs(dir, [...paths.keys()], LARGEST_SEARCHED)) {
    const tokens = content.includes(0) ? [] : await findTokens(paths.get(oid) ?? '', content.toString());
    held.set(oid, [...secrets.filter((secret) => content.includes(longestLine(secret))), ...tokens]);
  }
  return held;
}

/** The tree with its leaks masked, fit for a ref that may be pushed or a diff that may be shown. */
export async function withoutLeaks(
  workspace: Secrets,
  { dir, metaDir, record }: Leased,
  tree: string,
): Promise<string> {
  const { base } = record.lease;
  const leaks = await findLeaks(workspace, dir, base, await changesBetween(dir, base, tree));
  if (leaks.length === 0) return tree;
  // In this encoding every byte is one character, so a file that is not UTF-8 keeps its other bytes.
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const files = [];
  for (const { path, mode, oid, values } of leaks) {
    const { bytes } = await tryGit(dir, ['cat-file', 'blob', oid]);
    const masked = mask(bytes.toString('latin1'), [...values, ...values.map(longestLine)].map(asBytes));
    const blob = await git(dir, ['hash-object', '-w', '--stdin'], { input: Buffer.from(masked, 'latin1') });
    files.push({ path, mode, oid: blob });
  }
  return withFiles({ dir, scratch: metaDir }, tree, files);
}

/**
 * Takes an agent's own commits off the task's branch if any of them holds a secret or a private file, since
 * `git push --all` would publish it. The files stay as they are.
 */
export async function dropLeakingCommits(workspace: Workspace, worktree: Leased): Promise<void> {
  const { dir } = worktree;
  const { base, branch } = worktree.record.lease;
  const ref = `refs/heads/${branch}`;
  const commits = (await tryGit(dir, ['rev-list', '--first-parent', ref, `^${base}`, '--'])).out.split('\n');
  for (const commit of commits.filter(Boolean)) {
    const changes = await changesBetween(dir, base, commit);
    const isPrivate = changes.some(isStray(workspace, worktree)) || (await privateEnvFiles(dir, changes)).length > 0;
    if (isPrivate || (await findLeaks(workspace, dir, base, changes)).length > 0)
      return void (await git(dir, ['update-ref', ref, base]));
  }
}
