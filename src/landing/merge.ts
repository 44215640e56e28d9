import { join } from 'node:path';
import { fileAt, git, gitOnPaths, isAncestor, tryGit } from '../git/git.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { markerFaults } from '../worktree/conflict-markers.ts';
import { withIgnores } from '../worktree/ignores.ts';
import { keepNewBase, noteNewBase, noteRestorePoint } from '../worktree/rebase.ts';
import { checkOut, restoreTree, snapshot } from '../worktree/snapshot.ts';
import { updateSubmodules } from '../worktree/submodules.ts';
import { saveWork } from '../worktree/work-ref.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { unmergedFiles, writeOrRemove } from './apply.ts';
import { settleLockfiles } from './settle-lockfiles.ts';
import { type Trial, tryOnTip } from './trial.ts';

// A merge lands as a story does. Its base is a commit of all that git could merge, with their side of each conflict.
// So the task's work, which the gates and the reviewer judge, is only the resolution.

const MERGE = ['merge', '-q', '--no-ff', '--no-commit', '--no-autostash', '--no-verify-signatures', '--no-squash'];

/** Merges the commit `theirs` into the run's tip, in the task's worktree. */
export async function tryMerge(
  workspace: Workspace,
  worktree: Leased,
  { tip, theirs }: { tip: string; theirs: string },
  shell: ShellContext,
): Promise<Trial> {
  const { dir } = worktree;
  const { base } = worktree.record.lease;
  const [formerTip = '', merged] = (await git(dir, ['rev-parse', `${base}^@`])).split('\n');
  if (merged === theirs && formerTip === tip) return tryOnTip(workspace, worktree, base, undefined);

  const { tree, changes } = await snapshot(workspace, worktree);
  // The tip has moved since the conflicts were resolved. Merging that resolution leaves only what is new to resolve.
  const isResolved = merged === theirs && (await markerFaults(worktree, changes)).length === 0;
  const other = isResolved ? await commitOf(dir, tree, [formerTip, theirs]) : theirs;
  const restore = noteRestorePoint(worktree, tree);
  await checkOut(worktree, tip, { detached: true });
  noteNewBase(worktree, tip, []);
  const unmerged = await mergeFiles(workspace, worktree, tip, other);
  const conflicts = await settleLockfiles(workspace, worktree, unmerged.left, shell);
  const settled = unmerged.all.filter((path) => !conflicts.includes(path));
  if (settled.length > 0) await gitOnPaths(dir, ['add', '-f'], settled);
  if (conflicts.length > 0) await gitOnPaths(dir, ['reset', '-q', other], conflicts);
  const newBase = await commitOf(dir, await git(dir, ['write-tree']), [tip, theirs]);
  await git(dir, ['merge', '--quit']);
  await git(dir, ['update-ref', '--no-deref', 'HEAD', newBase]);
  await updateSubmodules(worktree, { force: false });
  noteNewBase(worktree, newBase, conflicts);
  return {
    formerBase: theirs,
    formerTree: tree,
    conflicts,
    clashes: [],
    abandon: () => restoreTree(worktree, restore),
    async keep(): Promise<void> {
      const kept = await snapshot(workspace, worktree);
      await keepNewBase(worktree);
      await saveWork(workspace, worktree, kept.tree);
    },
  };
}

/** Returns the files that git left in conflict, and those of them that are not the tracker's to settle. */
async function mergeFiles(
  { tracker, repo }: Pick<Workspace, 'tracker' | 'repo'>,
  worktree: Leased,
  tip: string,
  other: string,
): Promise<{ all: string[]; left: string[] }> {
  const { dir } = worktree;
  const result = await tryGit(dir, [...withIgnores(worktree), ...MERGE, other]);
  const all = await unmergedFiles(dir);
  if (!result.ok && all.length === 0) throw new Error(`git merge failed in ${dir}: ${result.error}`);
  const shared = (tracker?.sharedFiles ?? []).filter((path) => all.includes(repo.prefix + path));
  for (const path of shared) {
    const sides = [await git(dir, ['merge-base', tip, other]), tip, other];
    const [base, changed, onto] = await Promise.all(sides.map((commit) => fileAt(dir, commit, repo.prefix + path)));
    writeOrRemove(join(worktree.projectDir, path), tracker?.carry(path, { base, changed, onto }));
  }
  return { all, left: all.filter((path) => !shared.includes(path.slice(repo.prefix.length))) };
}

function commitOf(dir: string, tree: string, parents: string[], message = 'Merge', sign = false): Promise<string> {
  const options = [sign ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent])];
  return git(dir, ['commit-tree', ...options, `${tree}^{tree}`], { input: message });
}

/**
 * The merge commit with the files and the message of `made`, which has passed the checks and the user's hooks.
 * It is `theirs` itself if the tip only has to move forward.
 */
export async function asMerge(
  dir: string,
  made: string,
  { tip, theirs }: { tip: string; theirs: string },
): Promise<string> {
  const [ours, other] = (await git(dir, ['rev-parse', `${made}^{tree}`, `${theirs}^{tree}`])).split('\n');
  if (ours === other && (await isAncestor(dir, tip, theirs))) return theirs;
  const message = await git(dir, ['log', '--no-show-signature', '-1', '--format=%B', made]);
  const signs = (await tryGit(dir, ['config', '--bool', 'commit.gpgSign'])).out === 'true';
  return commitOf(dir, made, [tip, theirs], message, signs);
}
