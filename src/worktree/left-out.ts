import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes } from '../system/write-file.ts';
import { sourceOf } from './copied-files.ts';
import { LARGE_FOLDER, takeInventory } from './inventory.ts';
import type { Workspace } from './workspace.ts';
import { isCode, sandboxStubs } from './workspace.ts';
import type { Digests, Leased } from './worktree.ts';
import { baseCopies } from './worktree.ts';

// What a task writes and git ignores is in no commit, and its worktree is cleaned for the next task.

/** What the agents' own tools write for themselves. */
const TOOL_STATE = /(^|\/)(_bmad\/render|\.cc-writes|settings\.local\.json|scheduled_tasks\.\w+)(\/|$)/;
const MOST_BYTES_COPIED = 100 * 1024 * 1024;

/** The untracked files that the task has made or changed, by their paths from the top. The worktree has just been staged. */
export async function listLeftOut(workspace: Workspace, worktree: Leased): Promise<Digests> {
  const { repo } = workspace;
  const { excluded, given } = worktree.record.lease;
  const stubs = sandboxStubs(workspace);
  const now = await takeInventory(
    worktree.dir,
    excluded.filter((path) => path.endsWith('/')),
  );
  const isTheTasks = ([path, digest]: [string, string]): boolean => {
    if (given[path] === digest || TOOL_STATE.test(path)) return false;
    // Ignored artifacts are carried to the user by other means.
    if (!isCode(workspace, path) || existsSync(join(baseCopies(worktree), path.slice(repo.prefix.length))))
      return false;
    const content = digest === LARGE_FOLDER ? undefined : readIfPresent(join(worktree.dir, path));
    if (stubs.includes(path) && !content?.length) return false;
    const original = (): Buffer | undefined => readIfPresent(join(sourceOf(repo.top, workspace.pool.dir, path), path));
    return !(content && excluded.includes(path) && sameBytes(content, original()));
  };
  return Object.fromEntries(Object.entries(now).filter(isTheTasks));
}

/**
 * Copies them to a folder that outlasts the worktree. It is not the run's, as they may hold secrets.
 * A folder the size of a build is moved instead. Returns the folder.
 */
export function keepLeftOut(
  poolDir: string,
  { dir, record }: Leased,
  paths: string[],
  folder = join(poolDir, 'left-out', record.lease.run, record.lease.name),
): string {
  const large = paths.filter((path) => path.endsWith('/') && sizeOf(join(dir, path)) > MOST_BYTES_COPIED);
  const isCopied = (path: string): boolean => {
    const stats = lstatSync(path);
    return !stats.isSocket() && !stats.isFIFO();
  };
  for (const path of paths) {
    const [from, to] = [join(dir, path), join(folder, path)];
    if (large.includes(path)) {
      rmSync(to, { recursive: true, force: true });
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    } else cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: isCopied });
  }
  return folder;
}

function sizeOf(folder: string): number {
  const files = globSync('**', { cwd: folder, dot: true, absolute: true, followSymbolicLinks: false });
  return files.reduce((total, file) => total + lstatSync(file).size, 0);
}
