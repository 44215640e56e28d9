import type { TaskPlan } from '../core/run-plan.ts';
import { safeName } from '../journal/paths.ts';
import { isSound, leasedAs } from './pool.ts';
import type { Workspace } from './workspace.ts';
import type { Leased } from './worktree.ts';

/** Names a task's worktree and branch. A story keeps its name from run to run, which is how its work is taken over. */
export function leaseName(run: string, { key, kind, flow }: TaskPlan): string {
  return safeName(kind === 'story' || flow === 'epic-end' ? key : `${key}-${run}`);
}

/** The worktree that a task has, once it is ready. */
export function worktreeOf(
  { pool, run }: Pick<Workspace, 'pool' | 'run'>,
  { plan }: { plan: TaskPlan },
): Leased | undefined {
  const worktree = leasedAs(pool, leaseName(run.id, plan));
  return worktree?.record.lease.setupTree && isSound(worktree) ? worktree : undefined;
}
