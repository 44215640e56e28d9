import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../git/changes.ts';
import { fileAt } from '../git/git.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes, writeWhole } from '../system/write-file.ts';
import { listCopies } from './artifact-copies.ts';
import { keptArtifacts, listIgnoredArtifacts } from './ignored-artifacts.ts';
import { undoChanges } from './snapshot.ts';
import { isCode, type Workspace } from './workspace.ts';
import { baseCopies, type Leased } from './worktree.ts';

// What has happened to the sprint's documents in a worktree, whether git tracks them or ignores them.

export interface DocumentChange {
  /** From the project's folder. */
  path: string;
  kind: FileChange['kind'];
  /** Undefined if git ignores the file. */
  tracked?: FileChange;
}

/**
 * `changes` are those that git has found. Ignored files are compared with the copies that the task received, or
 * with those that were last kept of its work. The files that every story writes are left out.
 */
export async function documentChanges(
  workspace: Workspace,
  worktree: Leased,
  changes: FileChange[],
  since: 'received' | 'kept',
): Promise<DocumentChange[]> {
  const { repo, tracker } = workspace;
  const tracked = changes
    .filter(({ path }) => !isCode(workspace, path))
    .map((change) => ({ path: change.path.slice(repo.prefix.length), kind: change.kind, tracked: change }));
  const folders = since === 'kept' ? copiesOf(workspace, worktree) : [baseCopies(worktree)];
  const paths = new Set([
    ...(await listIgnoredArtifacts(workspace, worktree.projectDir)),
    ...folders.flatMap(listCopies),
  ]);
  const ignored = [...paths].flatMap((path): DocumentChange[] => {
    const [before, now] = [copyIn(folders, path), readIfPresent(join(worktree.projectDir, path))];
    return sameBytes(before, now) ? [] : [{ path, kind: !before ? 'added' : now ? 'modified' : 'deleted' }];
  });
  return [...tracked, ...ignored].filter(({ path }) => !tracker?.sharedFiles.includes(path));
}

/** Whether the task got the file from the project, and did not make it. */
export async function wasReceived({ repo }: Pick<Workspace, 'repo'>, worktree: Leased, path: string): Promise<boolean> {
  const { dir, record } = worktree;
  return (
    existsSync(join(baseCopies(worktree), path)) ||
    (await fileAt(dir, record.lease.base, repo.prefix + path)) !== undefined
  );
}

/** Takes these files back to how `tree` has them, or if git ignores them, to how they were last kept. */
export async function putBack(
  workspace: Workspace,
  worktree: Leased,
  tree: string,
  changes: DocumentChange[],
): Promise<void> {
  await undoChanges(
    worktree,
    tree,
    changes.flatMap(({ tracked }) => tracked ?? []),
  );
  for (const { path } of changes.filter(({ tracked }) => !tracked))
    replace(join(worktree.projectDir, path), copyIn(copiesOf(workspace, worktree), path));
}

/** The same for one file, whatever has become of it. */
export async function putBackFile(workspace: Workspace, worktree: Leased, tree: string, path: string): Promise<void> {
  const committed = await fileAt(worktree.dir, tree, workspace.repo.prefix + path);
  replace(join(worktree.projectDir, path), committed ?? copyIn(copiesOf(workspace, worktree), path));
}

function replace(file: string, content: Buffer | undefined): void {
  rmSync(file, { force: true, recursive: true });
  if (content) writeWhole(file, content);
}

/** The latest first. */
function copiesOf({ run }: Pick<Workspace, 'run'>, worktree: Leased): string[] {
  return [keptArtifacts(run, worktree.record.lease.name), baseCopies(worktree)];
}

function copyIn(folders: string[], path: string): Buffer | undefined {
  return folders.reduce<Buffer | undefined>((found, folder) => found ?? readIfPresent(join(folder, path)), undefined);
}
