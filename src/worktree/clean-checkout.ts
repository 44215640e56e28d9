import { git } from '../git/git.ts';
import type { Pool } from './pool.ts';
import { addSlot, ensureExists } from './pool.ts';
import { updateRecord } from './record.ts';
import { updateSubmodules } from './submodules.ts';
import type { Worktree } from './worktree.ts';

/**
 * Lends a checkout that no agent has ever worked in. Its tracked files are whatever was there, until `switchTo`.
 * The one that was set up with `fingerprint` is preferred, since it need not install again.
 */
export async function withCleanCheckout<Result>(
  pool: Pool,
  { commit, fingerprint }: { commit: string; fingerprint: string | undefined },
  use: (checkout: Worktree) => Promise<Result>,
): Promise<Result> {
  const free = pool.worktrees.filter((each) => each.record.forChecks && !pool.checking.has(each));
  const checkout = free.find(({ record }) => record.setup?.fingerprint === fingerprint) ?? free[0] ?? addSlot(pool);
  pool.checking.add(checkout);
  try {
    updateRecord(checkout, { forChecks: true });
    await ensureExists(pool, checkout, commit);
    return await use(checkout);
  } finally {
    pool.checking.delete(checkout);
  }
}

export async function switchTo(checkout: Worktree, commit: string): Promise<void> {
  const { dir } = checkout;
  const attributes = await git(dir, ['diff-tree', '-r', 'HEAD', commit, '--', ':(glob)**/.gitattributes']);
  // Attributes decide how files are checked out, and git rewrites only the files that differ. An empty index makes it
  // rewrite all.
  if (attributes !== '') await git(dir, ['read-tree', '--empty']);
  await git(dir, ['checkout', '-q', '-f', '--detach', commit, '--']);
  await updateSubmodules(checkout, { force: true });
}
