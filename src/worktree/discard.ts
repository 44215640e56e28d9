import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { updateRefs } from '../git/repository.ts';
import { plannedCopy } from '../journal/story-copies.ts';
import { keepArtifacts, keptArtifacts } from './ignored-artifacts.ts';
import { findSavedWork, release, unshelve } from './lease.ts';
import { keepLeftOut, listLeftOut } from './left-out.ts';
import { forgetIfLost, leasedAs } from './pool.ts';
import type { Upstream } from './rebase.ts';
import { snapshot } from './snapshot.ts';
import { commitTree, saveWork } from './work-ref.ts';
import type { Workspace } from './workspace.ts';
import type { Leased } from './worktree.ts';
import { workRef } from './worktree.ts';
/** Where a task's work goes when the task starts over: a ref, and a folder for the files that git ignores. */
export function discardedWork(
  { run, pool }: { run: { id: string }; pool: { dir: string } },
  name: string,
  time: number,
): { ref: string; folder: string } {
  return {
    ref: `refs/storyloop/${run.id}/discarded/${name}-${time}`,
    folder: join(pool.dir, 'left-out', run.id, `${name}-discarded-${time}`),
  };
}

/** Sets a task's work aside, so that its next lease starts from the tip. It is safe to repeat. */
export async function discardWork(workspace: Workspace, name: string, time: number, upstream: Upstream): Promise<void> {
  const { repo, run, pool } = workspace;
  const { ref, folder } = discardedWork(workspace, name, time);
  forgetIfLost(pool, name);
  const held = leasedAs(pool, name);
  if (held?.record.lease.setupTree) await held.queue(() => saveAll(workspace, held, upstream, folder));
  const { branch, saved } = await findSavedWork(workspace, name, held?.record.lease.branch, upstream);
  if (saved)
    await updateRefs(repo, { [ref]: await commitTree(repo.top, saved.commit, saved.base, `wip(${name}): discarded`) });
  const kept = keptArtifacts(run, name);
  if (existsSync(kept)) cpSync(kept, join(folder, repo.prefix), { recursive: true });
  for (const path of [kept, plannedCopy(run, name)]) rmSync(path, { recursive: true, force: true });
  if (held) await release(pool, held);
  if (saved) await updateRefs(repo, { [workRef(run.id, name)]: undefined, [`refs/heads/${branch}`]: undefined });
}

async function saveAll(workspace: Workspace, worktree: Leased, upstream: Upstream, folder: string): Promise<void> {
  await unshelve(workspace, worktree, upstream);
  await keepArtifacts(workspace, worktree);
  await saveWork(workspace, worktree, (await snapshot(workspace, worktree)).tree);
  keepLeftOut(workspace.pool.dir, worktree, Object.keys(await listLeftOut(workspace, worktree)), folder);
}
