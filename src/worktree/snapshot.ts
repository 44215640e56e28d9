import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { changesBetween, type FileChange } from '../git/changes.ts';
import { git, gitOnPaths, tryGit } from '../git/git.ts';
import { isDiskFull } from '../system/disk.ts';
import { carriedPaths } from './artifact-copies.ts';
import { describeEnvFile, privateEnvFiles } from './env-files.ts';
import type { FilledLink } from './gitlinks.ts';
import { describeFilledLink, filledLinks } from './gitlinks.ts';
import { restoreIgnoreRules } from './ignore-rules.ts';
import { addableSettings, withIgnores } from './ignores.ts';
import { unstageInputs } from './inputs.ts';
import { updateLease } from './record.ts';
import { updateSubmodules } from './submodules.ts';
import type { Workspace } from './workspace.ts';
import { sandboxStubs } from './workspace.ts';
import type { Leased, Restore, Snapshot } from './worktree.ts';

const EMPTY_BLOBS = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;

/** Stages the worktree's files, whether or not the agent committed, and records them as a tree. */
export async function snapshot(workspace: Workspace, worktree: Leased): Promise<Snapshot> {
  const { dir } = worktree;
  const { base } = worktree.record.lease;
  async function record(): Promise<[string, FileChange[]]> {
    const written = await git(dir, ['write-tree']);
    return [written, await changesBetween(dir, base, written)];
  }
  const links = await filledLinks(dir, worktree.record.lease.excluded);
  // A link that is neither a submodule nor a repository hides ordinary files. Removing it from the index lets git stage
  // them.
  const opened = links.filter(({ isDeclared, isRepository }) => !isDeclared && !isRepository);
  if (opened.length > 0)
    await gitOnPaths(
      dir,
      ['rm', '-q', '-f', '--cached'],
      opened.map(({ path }) => path),
    );
  const refusals = await stageAll(worktree);
  await unstageInputs(worktree);
  let [tree, changes] = await record();
  const ignoredAgain = await restoreIgnoreRules(dir, base, changes);
  // Not even a branch of work in progress may hold one: `git push --all` would publish it.
  const envFiles = (await privateEnvFiles(dir, changes)).filter(({ path }) => !ignoredAgain?.includes(path));
  const strays = changes.filter(isStray(workspace, worktree));
  const unstaged = [...new Set([...[...envFiles, ...strays].map(({ path }) => path), ...(ignoredAgain ?? [])])];
  if (unstaged.length > 0) await gitOnPaths(dir, ['rm', '-q', '-f', '--cached'], unstaged);
  if (unstaged.length > 0 || ignoredAgain) [tree, changes] = await record();
  const secrets = envFiles.filter((change) => !strays.includes(change));
  const isOld = (link: FilledLink): boolean =>
    !changes.some(({ kind, path }) => kind === 'added' && path === link.path);
  const unfit = [
    ...refusals,
    ...links.filter((link) => !opened.includes(link) && isOld(link)).map(describeFilledLink),
    ...secrets.map(describeEnvFile),
  ];
  return { tree, changes, unfit };
}

/** An agent can leave what git refuses, such as an empty repository in a subfolder. The rest is staged all the same. */
async function stageAll(worktree: Leased): Promise<string[]> {
  const added = await tryGit(worktree.dir, [...withIgnores(worktree), 'add', '-A', '--ignore-errors']);
  if (added.ok) return [];
  const failure = new Error(`git add failed in ${worktree.dir}: ${added.error}`);
  if (/^fatal: /m.test(added.error) || isDiskFull(failure)) throw failure;
  return [`git cannot record the worktree's files: ${added.error}`];
}

/**
 * Returns a test for added files that must not be committed. Ignore rules miss what an agent adds by force, and the
 * stubs of a sandbox that is still running.
 */
export function isStray(workspace: Workspace, worktree: Leased): (change: FileChange) => boolean {
  const { repo, copied } = workspace;
  const carried = carriedPaths(workspace).map((path) => repo.prefix + path);
  const { excluded } = worktree.record.lease;
  const files = new Set([...excluded, ...carried]);
  const folders = [...copied.folders.map((folder) => `${folder}/`), ...[...files].filter((path) => path.endsWith('/'))];
  const stubs = sandboxStubs(workspace);
  const isStub = ({ path, oid }: FileChange): boolean => EMPTY_BLOBS.test(oid) && stubs.includes(path);
  const settings = addableSettings(workspace);
  const isInFolder = (path: string): boolean => path !== settings && folders.some((folder) => path.startsWith(folder));
  return (change) => change.kind === 'added' && (files.has(change.path) || isInFolder(change.path) || isStub(change));
}

/** Takes these changes back to how `tree` has them. */
export async function undoChanges(worktree: Leased, tree: string, changes: FileChange[]): Promise<void> {
  if (changes.length === 0) return;
  const paths = changes.map(({ path }) => path);
  await gitOnPaths(worktree.dir, ['restore', `--source=${tree}`, '--staged', '--worktree'], paths);
}

/** Gives the worktree the files of `commit`, and puts its branch there unless it is to be `detached`. */
export async function checkOut(worktree: Leased, commit: string, { detached = false } = {}): Promise<void> {
  const branch = detached ? undefined : worktree.record.lease.branch;
  // A forced checkout would not end a rebase or a cherry-pick that is under way.
  for (const name of ['rebase-merge', 'rebase-apply', 'sequencer']) {
    rmSync(join(worktree.adminDir, name), { recursive: true, force: true });
  }
  const onto = branch === undefined ? ['--detach'] : ['--ignore-other-worktrees', '--no-track', '-B', branch];
  await git(worktree.dir, ['checkout', '-q', '-f', ...onto, commit, '--']);
}

/** Moves the worktree's branch to `commit` and makes it HEAD. It touches neither the files nor the index. */
export async function attachAt({ dir, record }: Leased, commit: string): Promise<void> {
  const ref = `refs/heads/${record.lease.branch}`;
  await git(dir, ['update-ref', ref, commit]);
  await git(dir, ['symbolic-ref', 'HEAD', ref]);
}

/** Makes the files those of `tree`, as uncommitted work on the base. */
export async function restoreTree(worktree: Leased, { tree, lease }: Restore): Promise<void> {
  if (lease) updateLease(worktree, lease);
  await checkOut(worktree, worktree.record.lease.base);
  await git(worktree.dir, ['read-tree', '--reset', '-u', tree]);
  // Only now, with the task's own .gitignore back in place.
  await git(worktree.dir, [...withIgnores(worktree), 'clean', '-fdq', '-e', '.env', '-e', '.env.*']);
  await updateSubmodules(worktree, { force: false });
  updateLease(worktree, { restore: undefined });
}

/** Marks the worktree to be restored to this tree before its next use. */
export function restoreLater(worktree: Leased, tree: string): void {
  updateLease(worktree, { restore: { tree } });
}
