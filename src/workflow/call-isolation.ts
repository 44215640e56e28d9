import type { Engine } from '../attempt/engine.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import type { Verdict } from '../gates/check.ts';
import { tryGit } from '../git/git.ts';
import { updateRefs } from '../git/repository.ts';
import { tryOnTip } from '../landing/trial.ts';
import { shellWord } from '../text/plain.ts';
import type { ShellContext } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { setupForAgents } from '../verify/verify-work.ts';
import { checkHygiene } from '../worktree/hygiene.ts';
import { leaseFor } from '../worktree/lease.ts';
import { snapshot } from '../worktree/snapshot.ts';
import { leaseName, worktreeOf } from '../worktree/task-worktree.ts';
import { saveWork } from '../worktree/work-ref.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';

/** A worktree of the call's own, which begins with the files that the script's has now. */
export async function isolatedWorktree(
  verifier: Verifier,
  plan: TaskPlan,
  shared: Leased,
  shell: ShellContext,
): Promise<Leased> {
  const { workspace } = verifier;
  const base =
    worktreeOf(workspace, { plan })?.record.lease.base ?? (await shared.queue(() => commitFiles(workspace, shared)));
  return leaseFor(workspace, leaseName(workspace.run.id, plan), () => base, setupForAgents(verifier, shell));
}

/** Brings all of a call's changes into the script's worktree, or none. It is safe to repeat after a crash. */
export function mergeBack(
  engine: Pick<Engine, 'workspace' | 'journal'>,
  plan: TaskPlan,
  own: Leased,
  shared: Leased,
): Promise<Verdict> {
  const { workspace } = engine;
  return own.queue(async () => {
    const now = await snapshot(workspace, own);
    const hygiene = await checkHygiene(workspace, own, now);
    if (!hygiene.ok || now.changes.length === 0) return hygiene;
    const obstacle = await shared.queue(() => merge(workspace, own, shared));
    if (obstacle !== undefined) await setAside(engine, plan, await saveWork(workspace, own, now.tree), obstacle);
    return hygiene;
  });
}

/** The merge is made in the call's worktree, as other agents are at work in the script's. Returns what stood in its way. */
async function merge(workspace: Workspace, own: Leased, shared: Leased): Promise<string | undefined> {
  const current = await commitFiles(workspace, shared);
  const trial = await tryOnTip(workspace, own, current, undefined);
  const { tree } = await snapshot(workspace, own);
  await trial.abandon();
  if (trial.conflicts.length > 0) return `They conflict with another call's in ${trial.conflicts.join(', ')}.`;
  // Git refuses this whole if an agent has touched one of the files in the meantime.
  const applied = await tryGit(shared.dir, ['read-tree', '-m', '-u', current, tree]);
  if (!applied.ok) return applied.error;
  await saveWork(workspace, shared, tree);
  return undefined;
}

async function commitFiles(workspace: Workspace, worktree: Leased): Promise<string> {
  return saveWork(workspace, worktree, (await snapshot(workspace, worktree)).tree);
}

async function setAside(
  { workspace, journal }: Pick<Engine, 'workspace' | 'journal'>,
  plan: TaskPlan,
  commit: string,
  obstacle: string,
): Promise<void> {
  const { repo, run } = workspace;
  const branch = `storyloop/unmerged-${leaseName(run.id, plan)}`;
  await updateRefs(repo, { [`refs/heads/${branch}`]: commit });
  journal.append({
    type: 'noticed',
    text: `The changes of "${plan.title}" were not merged, and are kept on the branch ${branch}. ${obstacle}`,
    fix: `git cherry-pick ${shellWord(branch)}`,
  });
}
