import { git } from '../git/git.ts';
import type { Workspace } from './workspace.ts';
import { type Leased, workRef } from './worktree.ts';

const [NAME, EMAIL] = ['storyloop', 'storyloop@localhost'];
const env = { GIT_AUTHOR_NAME: NAME, GIT_AUTHOR_EMAIL: EMAIL, GIT_COMMITTER_NAME: NAME, GIT_COMMITTER_EMAIL: EMAIL };

/** By then the next agent has started. */
const QUIET_AFTER_MS = 250;

/** Makes a tree a commit on the base, under a ref whose log keeps the earlier ones from the garbage collector. */
export function saveWork({ run }: Workspace, worktree: Leased, tree: string): Promise<string> {
  const { name, base } = worktree.record.lease;
  const message = `wip(${name}): work in progress, not reviewed`;
  const done = stopSaving(worktree).then(async () => {
    const commit = await git(
      worktree.dir,
      ['commit-tree', '--no-gpg-sign', `${tree}^{tree}`, '-p', base, '-m', message],
      { env },
    );
    await git(worktree.dir, ['update-ref', '--create-reflog', workRef(run.id, name), commit], { env });
    return commit;
  });
  worktree.saving = { done };
  return done;
}

/** A second copy of what the worktree holds, so the next step need not wait for it, and a later save replaces it. */
export function saveWorkSoon(workspace: Workspace, worktree: Leased, tree: string): void {
  const done = stopSaving(worktree);
  const timer = setTimeout(() => saveWork(workspace, worktree, tree).catch(() => {}), QUIET_AFTER_MS).unref();
  worktree.saving = { timer, done };
}

/** Drops a save that has not begun, and waits for one that has. */
export async function stopSaving({ saving }: Leased): Promise<void> {
  clearTimeout(saving?.timer);
  await saving?.done.catch(() => {});
}
