import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stagedChanges } from '../git/changes.ts';
import { gitOnPaths } from '../git/git.ts';
import { trackedFiles } from '../git/index-entries.ts';
import type { RunPaths } from '../journal/paths.ts';
import { UserError } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes } from '../system/write-file.ts';
import { someOf } from '../text/lists.ts';
import { writeIgnores } from './ignores.ts';
import { updateLease } from './record.ts';
import type { Workspace } from './workspace.ts';
import type { Leased } from './worktree.ts';
// An input is a file of the user's checkout that is not committed as it is. A worktree has it on disk, and no snapshot,
// branch or commit ever does.

/** By path from the project's folder: the file's id in git, or null for one that the user has deleted. */
export type Inputs = Record<string, string | null>;

export function keptInput(run: RunPaths, path: string): string {
  return join(run.dir, 'inputs', path);
}

/** Makes the worktree hold these inputs, in place of any that it had. */
export async function giveInputs(workspace: Workspace, worktree: Leased, inputs: Inputs): Promise<void> {
  const paths = Object.keys(inputs).map((path) => workspace.repo.prefix + path);
  if (paths.join('\0') !== (worktree.record.lease.inputs ?? []).join('\0')) {
    await takeBackInputs(workspace, worktree);
    await refuseToOverwriteWork(worktree, paths);
    updateLease(worktree, { inputs: paths });
    writeIgnores(workspace, worktree);
  }
  for (const path of changedInputs(workspace.run, worktree, inputs)) {
    const target = join(worktree.projectDir, path);
    rmSync(target, { recursive: true, force: true });
    if (inputs[path] !== null) cpSync(keptInput(workspace.run, path), target);
  }
}

async function refuseToOverwriteWork({ dir, record }: Leased, paths: string[]): Promise<void> {
  const given = new Set(paths);
  const both = (await stagedChanges(dir, record.lease.base)).filter(({ path }) => given.has(path));
  if (both.length === 0) return;
  throw new UserError({
    message: `Its earlier work has changed ${someOf(both.map(({ path }) => path))}, which an uncommitted input would replace.`,
    fix: 'Commit your version, and start a new run.',
  });
}

export function changedInputs(run: RunPaths, { projectDir }: Leased, inputs: Inputs): string[] {
  return Object.keys(inputs).filter(
    (path) => !sameBytes(readIfPresent(join(projectDir, path)), readIfPresent(keptInput(run, path))),
  );
}

/** Leaves the worktree with the committed versions, and without the inputs that git does not have. */
export async function takeBackInputs(workspace: Workspace, worktree: Leased): Promise<void> {
  const { inputs = [] } = worktree.record.lease;
  if (inputs.length === 0) return;
  await unstageInputs(worktree);
  const tracked = new Set(await trackedFiles(worktree.dir));
  for (const path of inputs) rmSync(join(worktree.dir, path), { recursive: true, force: true });
  const committed = inputs.filter((path) => tracked.has(path));
  if (committed.length > 0) await gitOnPaths(worktree.dir, ['restore', '--worktree'], committed);
  updateLease(worktree, { inputs: undefined });
  writeIgnores(workspace, worktree);
}

export async function unstageInputs({ dir, record }: Leased): Promise<void> {
  const { inputs = [], base } = record.lease;
  if (inputs.length > 0) await gitOnPaths(dir, ['reset', '-q', base], inputs);
}
