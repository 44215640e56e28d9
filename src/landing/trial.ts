import { join } from 'node:path';
import { changesBetween } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { unlessDamaged } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { knownStatus } from '../tracker/status.ts';
import type { Finished, Tracker } from '../tracker/tracker.ts';
import type { Carrier } from '../worktree/ignored-artifacts.ts';
import { listIgnoredArtifacts, receiveArtifacts } from '../worktree/ignored-artifacts.ts';
import { listOwnStory } from '../worktree/listing.ts';
import { adoptAgentsBase, keepNewBase, noteNewBase, noteRestorePoint } from '../worktree/rebase.ts';
import { checkOut, restoreTree, snapshot, undoChanges } from '../worktree/snapshot.ts';
import { saveWork } from '../worktree/work-ref.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { baseCopies, type Leased, type Snapshot } from '../worktree/worktree.ts';
import { applyCommit, type SharedFile, writeOrRemove } from './apply.ts';
import type { Clash } from './clashes.ts';
import { findClashes } from './clashes.ts';

/** A task's work, tried out on the run's tip. Until it is kept, a crash or `abandon` takes the worktree back. */
export interface Trial {
  formerBase: string;
  conflicts: string[];
  clashes: Clash[];
  /** The work as it was on its former base. */
  formerTree: string;
  /** Makes the tip the task's base, with any conflict markers left for an agent. */
  keep(): Promise<void>;
  abandon(): Promise<void>;
}

/** With `finished`, the board is as the landing will commit it. */
export async function tryOnTip(
  workspace: Workspace,
  worktree: Leased,
  tip: string,
  boardKey: string | undefined,
  finished?: Finished,
): Promise<Trial> {
  const { tracker } = workspace;

  const ownStatus =
    boardKey === undefined
      ? undefined
      : knownStatus(unlessDamaged(() => tracker?.statusOf(worktree.projectDir, boardKey)) ?? '');
  const [{ tree }, shared] = await Promise.all([
    ownWork(workspace, worktree),
    trackedSharedFiles(workspace, worktree),
    adoptAgentsBase(worktree, tip),
  ]);
  const { base } = worktree.record.lease;
  const restore = noteRestorePoint(worktree, tree);
  const [commit] = await Promise.all([
    saveWork(workspace, worktree, tree),
    checkOut(worktree, tip, { detached: true }),
  ]);

  // Git applies nothing to a file with unstaged changes.
  if (listOwnStory(workspace, worktree)) await git(worktree.dir, ['add', '-u']);
  const guardOthers = guardOtherStories(tracker, worktree, boardKey);
  const { conflicts, onto } = await applyCommit(workspace, worktree, commit, shared, (path, versions) =>
    tracker?.finish(path, versions, finished),
  );
  guardOthers();
  noteNewBase(worktree, tip, conflicts);

  return {
    formerBase: base,
    formerTree: tree,
    conflicts,
    clashes: await findClashes(workspace, worktree, await changesBetween(worktree.dir, base, tree)),
    abandon: () => restoreTree(worktree, restore),
    async keep(): Promise<void> {
      for (const { path, ...versions } of shared) {
        writeOrRemove(
          join(worktree.projectDir, path),
          tracker?.finish(path, { ...versions, onto: onto.get(path) }, undefined),
        );
      }
      if (boardKey !== undefined && ownStatus) tracker?.setStatus(worktree.projectDir, boardKey, ownStatus);
      const kept = await snapshot(workspace, worktree);
      await keepNewBase(worktree);
      for (const [path, content] of onto) writeOrRemove(join(baseCopies(worktree), path), content);
      receiveArtifacts(workspace, worktree);
      await saveWork(workspace, worktree, kept.tree);
    },
  };
}

/**
 * A snapshot of the task's own work. Changes that setup made to tracked files, such as a rewritten lockfile, are undone
 * unless the task has built on them.
 */
async function ownWork(workspace: Workspace, worktree: Leased): Promise<Snapshot> {
  const { base, setupTree = base } = worktree.record.lease;
  const [now, bySetup] = await Promise.all([
    snapshot(workspace, worktree),
    changesBetween(worktree.dir, base, setupTree),
  ]);
  const untouched = bySetup.filter(({ path, oid }) =>
    now.changes.some((change) => change.path === path && change.oid === oid),
  );
  if (untouched.length === 0) return now;
  await undoChanges(worktree, base, untouched);
  return snapshot(workspace, worktree);
}

/**
 * The shared files that git tracks. Ignored ones are merged with the other ignored artifacts, once the task has landed.
 */
async function trackedSharedFiles(carrier: Carrier, worktree: Leased): Promise<SharedFile[]> {
  const { tracker } = carrier;
  if (!tracker) return [];
  const ignored = await listIgnoredArtifacts(carrier, worktree.projectDir);
  return tracker.sharedFiles
    .filter((path) => !ignored.includes(path))
    .map((path) => ({
      path,
      base: readIfPresent(join(baseCopies(worktree), path)),
      changed: readIfPresent(join(worktree.projectDir, path)),
    }));
}

/**
 * If statuses are kept in the story files, git would merge an agent's edit of another story's status. The function
 * returned puts those statuses back.
 */
function guardOtherStories(tracker: Tracker | undefined, { projectDir }: Leased, own: string | undefined): () => void {
  if (!tracker?.statusInStoryFile) return () => {};
  const before = tracker.read(projectDir).stories.filter(({ key }) => key !== own);
  return () => {
    // The task's own file may be damaged, which is for its agent to mend. The others are then read one by one.
    const now = new Map(unlessDamaged(() => tracker.read(projectDir))?.stories.map(({ key, status }) => [key, status]));
    for (const { key, status } of before) {
      const known = knownStatus(status);
      if (known && (now.get(key) ?? tracker.statusOf(projectDir, key)) !== status)
        tracker.setStatus(projectDir, key, known);
    }
  };
}
