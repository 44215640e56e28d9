import { join } from 'node:path';
import { git, resolveCommit } from '../git/git.ts';
import { listRefs, updateRefs } from '../git/repository.ts';
import { readIfPresent } from '../system/read-file.ts';
import { keepArtifacts } from './ignored-artifacts.ts';
import { forgetIfLost, giveBack, leasedAs, type Pool, takeWorktree } from './pool.ts';
import type { SetUp } from './prepare.ts';
import { addNewCopies, prepare, removeUntracked } from './prepare.ts';
import type { Upstream } from './rebase.ts';
import { adoptUsersBase, findBase } from './rebase.ts';
import { updateLease } from './record.ts';
import { attachAt, restoreTree, snapshot } from './snapshot.ts';
import { savedAt, saveWork } from './work-ref.ts';
import type { Workspace } from './workspace.ts';
import { type Lease, type Leased, workRef } from './worktree.ts';

/** The worktree that holds a task's work: the one that it has, or one made ready from its saved work or from `start` or `tip`. */
export function leaseFor(
  workspace: Workspace,
  name: string,
  tip: () => string,
  setUp: SetUp,
  deliveredTo?: string,
  start?: string,
): Promise<Leased> {
  const upstream = (): Upstream => ({ tip: tip(), branch: deliveredTo });
  const { leasing } = workspace;
  const pending =
    leasing.get(name) ?? obtain(workspace, name, { upstream, start }, setUp).finally(() => leasing.delete(name));
  leasing.set(name, pending);
  return pending;
}

async function obtain(
  workspace: Workspace,
  name: string,
  { upstream, start }: { upstream: () => Upstream; start?: string },
  setUp: SetUp,
): Promise<Leased> {
  forgetIfLost(workspace.pool, name);
  const held = leasedAs(workspace.pool, name);
  if (held?.record.lease.setupTree) {
    if (held.record.lease.run !== workspace.run.id) updateLease(held, { run: workspace.run.id });
    await held.queue(() => unshelve(workspace, held, upstream()));
    addNewCopies(workspace, held);
    return held;
  }
  const { branch, saved } = await findSavedWork(workspace, name, held?.record.lease.branch, upstream());
  const worktree = await takeWorktree(
    workspace.pool,
    newLease(workspace, name, saved?.base ?? start ?? upstream().tip, branch),
  );
  await prepare(workspace, worktree, setUp, saved?.commit);
  return worktree;
}

/** Lends a worktree at `commit`, with no setup, for git's work that belongs to no task. */
export async function withSpare<Result>(
  workspace: Workspace,
  commit: string,
  use: (worktree: Leased) => Promise<Result>,
): Promise<Result> {
  const worktree = await takeWorktree(workspace.pool, newLease(workspace, '~spare', commit));
  const keepInstalled: SetUp = async ({ record }) => {
    const installed = record.setup?.installed ?? [];
    await removeUntracked(worktree, installed);
    return { excluded: installed, generated: [] };
  };
  try {
    await prepare(workspace, worktree, keepInstalled);
    return await use(worktree);
  } finally {
    await giveBack(workspace.pool, worktree);
  }
}

function newLease({ run }: Workspace, name: string, base: string, branch?: string): Lease {
  return {
    name,
    run: run.id,
    branch,
    base,
    excluded: [],
    generated: [],
    given: {},
    conflicts: [],
  };
}

/** If its worktree is gone, a task's work is in its work ref, and on its branch with whatever a person added. */
export async function findSavedWork(
  workspace: Workspace,
  name: string,
  ownBranch: string | undefined,
  upstream: Upstream,
): Promise<{ branch: string; saved?: { commit: string; base: string } }> {
  const { repo, run } = workspace;
  const branch = ownBranch ?? `storyloop/${name}`;
  const refs = await listRefs(repo, workRef(run.id, name), `refs/heads/${branch}`);
  const [work, onBranch] = [refs.get(workRef(run.id, name)), refs.get(`refs/heads/${branch}`)];
  const base = work && (await resolveCommit(repo.top, `${work}^`));
  // A branch of that name with no work ref is somebody else's, and a checkout would reset it.
  if (!work || !base) return { branch: onBranch && !ownBranch ? `${branch}-${run.id}` : branch };
  const isOnBranch =
    onBranch && (await savedAt(repo.top, [onBranch, `^${base}`])) === (await savedAt(repo.top, [work]));
  if (!isOnBranch) return { branch, saved: { commit: work, base } };
  return {
    branch,
    saved: { commit: onBranch, base: await findBase(workspace, { dir: repo.top, head: onBranch }, base, upstream) },
  };
}

/** Commits a task's work to its branch, where a person will look for it. The worktree stays the task's. */
export function shelve(workspace: Workspace, worktree: Leased): Promise<void> {
  return worktree.queue(async () => {
    const { restore, shelved } = worktree.record.lease;
    if (shelved) return;

    if (restore) await restoreTree(worktree, restore);
    await keepArtifacts(workspace, worktree);
    const { tree, changes } = await snapshot(workspace, worktree);
    await saveWork(workspace, worktree, tree);
    if (changes.length === 0) return;
    updateLease(worktree, { shelved: true });
    await attachAt(worktree, workRef(workspace.run.id, worktree.record.lease.name));
  });
}

/** Turns the task's work back into uncommitted changes on its base, after `shelve` or after a crash in a landing. */
export async function unshelve(workspace: Workspace, worktree: Leased, upstream: Upstream): Promise<void> {
  const { restore, shelved } = worktree.record.lease;

  if (restore) await restoreTree(worktree, restore);
  if (!shelved) return;
  await adoptUsersBase(workspace, worktree, upstream);
  await attachAt(worktree, worktree.record.lease.base);
  updateLease(worktree, { shelved: undefined });
}

/** A task whose name holds its run's id takes over the worktree of the same task in an earlier run. */
export function renameLease(pool: Pool, from: string, to: string): void {
  const worktree = leasedAs(pool, from);
  if (worktree) updateLease(worktree, { name: to });
}

/**
 * Deletes a task's branch and work ref, and returns its worktree to the pool. The work must have landed or been saved
 * elsewhere.
 */
export async function release(pool: Pool, worktree: Leased): Promise<void> {
  const { name, run, branch, base } = worktree.record.lease;
  const refs = [workRef(run, name), ...(branch ? [`refs/heads/${branch}`] : [])];
  const forget = async (): Promise<void> => {
    // A landing has left it detached already.
    const isOnBranch = readIfPresent(join(worktree.adminDir, 'HEAD'))?.toString().startsWith('ref:');
    if (isOnBranch) await git(worktree.dir, ['update-ref', '--no-deref', 'HEAD', base]);
    await updateRefs(pool.repo, Object.fromEntries(refs.map((ref) => [ref, undefined])));
  };
  await giveBack(pool, worktree, worktree.queue(forget));
}
