import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { lstatIfPresent, readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import { copyFiles } from './copied-files.ts';
import { filledLinks } from './gitlinks.ts';
import { receiveArtifacts, restoreArtifacts } from './ignored-artifacts.ts';
import { exactPattern, writeIgnores } from './ignores.ts';
import { takeInventory } from './inventory.ts';
import { listOwnStory } from './listing.ts';
import { updateLease, updateRecord } from './record.ts';
import { checkOut, restoreTree, snapshot } from './snapshot.ts';
import { updateSubmodules } from './submodules.ts';
import type { Workspace } from './workspace.ts';
import type { Lease, Leased, SetupRecord, Worktree } from './worktree.ts';
import { baseCopies } from './worktree.ts';
/** What setup has put in a worktree, by paths from the top. */
export type SetupResult = Pick<Lease, 'excluded' | 'generated'>;

/** Removes the last task's untracked files, copies in the user's, and installs the project's dependencies. */
export type SetUp = (worktree: Worktree) => Promise<SetupResult>;

/** Makes a worktree work like the user's checkout at the lease's base, with any saved work on top. */
export async function prepare(workspace: Workspace, worktree: Leased, setUp: SetUp, saved?: string): Promise<void> {
  await checkOut(worktree, worktree.record.lease.base);
  await updateSubmodules(worktree, { force: true });
  const { excluded, generated } = await setUp(worktree);
  const given = await takeInventory(
    worktree.dir,
    excluded.filter((path) => path.endsWith('/')),
  );
  updateLease(worktree, { excluded, generated, given });
  writeIgnores(workspace, worktree);
  rmSync(baseCopies(worktree), { recursive: true, force: true });
  receiveArtifacts(workspace, worktree);
  noteSharedFiles(workspace.tracker?.sharedFiles ?? [], worktree);
  restoreArtifacts(workspace, worktree);

  const { tree: setupTree } = await snapshot(workspace, worktree);
  if (saved) await restoreTree(worktree, { tree: saved });
  listOwnStory(workspace, worktree);
  updateLease(worktree, { setupTree });
}

/** A worktree that was made ready before a resume lacks the files that the user has named since. */
export function addNewCopies(workspace: Workspace, worktree: Leased): void {
  const { excluded } = worktree.record.lease;
  const known = new Set(excluded);
  const added = workspace.copied.named.filter((path) => !known.has(path) && !lstatIfPresent(join(worktree.dir, path)));
  if (added.length === 0) return;
  // They are ignored before they exist, so that no crash leaves one to be committed.
  updateLease(worktree, { excluded: [...excluded, ...added] });
  writeIgnores(workspace, worktree);
  copyFiles(workspace.repo.top, worktree.dir, added);
}

function noteSharedFiles(paths: string[], worktree: Leased): void {
  for (const path of paths) {
    const content = readIfPresent(join(worktree.projectDir, path));
    if (content) writeWhole(join(baseCopies(worktree), path), content);
  }
}

/** Removes every file that git does not track, apart from the folders to `keep`. */
export async function removeUntracked({ dir }: Worktree, keep: string[]): Promise<void> {
  await git(dir, ['clean', '-ffdxq', ...keep.flatMap((path) => ['-e', exactPattern(path)])]);
  for (const { path } of await filledLinks(dir, keep)) {
    for (const name of readdirSync(join(dir, path))) rmSync(join(dir, path, name), { recursive: true });
  }
}

/** The record is cleared while a setup is under way, so that one which is cut off is not taken for finished. */
export function recordSetup(worktree: Worktree, setup: SetupRecord | undefined): void {
  updateRecord(worktree, { setup });
}
