import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitOnPaths, splitNul, tryGit } from '../git/git.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes, writeWhole } from '../system/write-file.ts';
import type { Versions } from '../text/versions.ts';
import { updateSubmodules } from '../worktree/submodules.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';

/** A file that git is not trusted to merge, as the work found it and as it left it. */
export interface SharedFile extends Omit<Versions, 'onto'> {
  /** From the project's folder. */
  path: string;
}

/**
 * Applies a commit to the checkout in the worktree, without committing. The shared files are merged by `merge`
 * instead of git. Returns the files left in conflict, and the shared files as the checkout had them.
 */
export async function applyCommit(
  { tracker, repo }: Pick<Workspace, 'tracker' | 'repo'>,
  worktree: Leased,
  commit: string,
  shared: SharedFile[],
  merge: (path: string, versions: Versions) => Buffer | undefined,
): Promise<{ conflicts: string[]; onto: Map<string, Buffer | undefined> }> {
  const { dir, projectDir } = worktree;
  const onto = new Map(shared.map(({ path }) => [path, readIfPresent(join(projectDir, path))]));
  const picked = await tryGit(dir, ['cherry-pick', '-n', '--no-gpg-sign', commit]);
  const unmerged = picked.ok ? [] : await unmergedFiles(dir);
  if (!picked.ok && unmerged.length === 0) throw new Error(`git cherry-pick failed in ${dir}: ${picked.error}`);
  for (const { path, base, changed } of shared) {
    writeOrRemove(join(projectDir, path), merge(path, { base, changed, onto: onto.get(path) }));
  }

  await updateSubmodules(worktree, { force: false });

  const others = unmerged.filter((path) => !shared.some((file) => repo.prefix + file.path === path));
  const regenerated = others.filter((path) => tracker?.isRegenerated(path.slice(repo.prefix.length)));
  if (regenerated.length > 0)
    await gitOnPaths(dir, ['restore', `--source=${commit}`, '--staged', '--worktree'], regenerated);
  return { conflicts: others.filter((path) => !regenerated.includes(path)), onto };
}

export async function unmergedFiles(dir: string): Promise<string[]> {
  return [...new Set(splitNul(await git(dir, ['diff-files', '--name-only', '-z', '--diff-filter=U'])))];
}

export function writeOrRemove(file: string, content: Buffer | undefined): void {
  if (sameBytes(content, readIfPresent(file))) return;
  if (content) writeWhole(file, content);
  else rmSync(file);
}
