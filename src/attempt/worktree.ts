import type { TaskPlan } from '../core/run-plan.ts';
import type { ShellContext } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { setupForAgents } from '../verify/verify-work.ts';
import { leaseFor } from '../worktree/lease.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { Engine } from './engine.ts';

/** The worktree of a task, made ready if the task has none yet, at `start` or else at the run's tip. */
export function worktreeFor(
  { state, verifier, currentTip }: Pick<Engine, 'state' | 'verifier' | 'currentTip'>,
  plan: TaskPlan,
  shell: ShellContext,
  start?: string,
): Promise<Leased> {
  const { workspace } = verifier;
  return leaseFor(
    workspace,
    leaseName(workspace.run.id, plan),
    currentTip,
    setupForAgents(verifier, shell),
    state.settings.branch,
    start,
  );
}

/** For a task that is to get its worktree without the project's install commands. */
export function withoutSetup(verifier: Verifier): Verifier {
  const { workspace } = verifier;
  return { ...verifier, workspace: { ...workspace, config: { ...workspace.config, setup: [] } } };
}
