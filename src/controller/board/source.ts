import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { RunFacts } from '../../attempt/engine.ts';
import { fileAt, git, splitNul } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { currentBranch } from '../../git/repository.ts';
import { PLAN_FILE } from '../../plan/plan.ts';
import { namesIn, statIfPresent } from '../../system/read-file.ts';
import { writeWhole } from '../../system/write-file.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { carriesBoard } from '../../worktree/artifact-copies.ts';
import type { Workspace } from '../../worktree/workspace.ts';

/** A git command that holds the index for longer has died, or waits for a commit message. */
const LONGEST_CHECKOUT_MS = 10_000;

/** The files that a sprint is read from, besides its board. Some may be folders, and some may be missing. */
function planningPaths({ layout, statusInStoryFile }: Tracker): string[] {
  return [PLAN_FILE, ...layout.epicsFiles, ...(statusInStoryFile ? [layout.storiesDir] : [])];
}

/** Changes whenever one of the sprint's files in `dir` is written. */
export function versionsIn(tracker: Tracker, dir: string): { board: string; planning: string } {
  const versionOf = (path: string): string => {
    const stats = statIfPresent(join(dir, path));
    if (stats?.isDirectory())
      return namesIn(join(dir, path))
        .map((name) => versionOf(join(path, name)))
        .join();
    return `${stats?.mtimeMs} ${stats?.size} ${stats?.ino}`;
  };
  return { board: versionOf(tracker.layout.board), planning: planningPaths(tracker).map(versionOf).join() };
}

/** Git changes the files first and HEAD last, so meanwhile the board may be another branch's. */
export function isGitAtWork({ gitDir }: Repository): boolean {
  return Date.now() - (statIfPresent(join(gitDir, 'index.lock'))?.mtimeMs ?? 0) < LONGEST_CHECKOUT_MS;
}

/**
 * Whether the user's checkout has this run's board, and not another branch's. A board that git ignores is the same on
 * every branch.
 */
export async function showsOwnBoard({ workspace, definition, state }: RunFacts): Promise<boolean> {
  if (carriesBoard(workspace)) return true;
  const branch = await currentBranch(workspace.repo);
  return branch === definition.checkoutBranch || (branch !== undefined && branch === state.settings.branch);
}

/** Writes out the sprint's files as this commit has them, and returns their folder. */
export async function sprintAt({ repo, run }: Workspace, tracker: Tracker, commit: string): Promise<string> {
  const dir = join(run.dir, 'committed-sprint');
  const paths = [tracker.layout.board, ...planningPaths(tracker)].map((path) => repo.prefix + path);
  rmSync(dir, { recursive: true, force: true });
  for (const path of splitNul(
    await git(repo.top, ['--literal-pathspecs', 'ls-tree', '-r', '-z', '--name-only', commit, '--', ...paths]),
  ))
    writeWhole(join(dir, path.slice(repo.prefix.length)), (await fileAt(repo.top, commit, path)) ?? '');
  return dir;
}
