import { adapterFor } from '../agents/adapters.ts';
import { attemptDir } from '../journal/paths.ts';
import { isAtWork } from '../runner/follow.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { RunFacts } from './engine.ts';
import { placeOf } from './launch.ts';

/** Removes what a killed agent's sandbox has left, unless another agent may still need it. */
export function removeSandboxStubs(
  { state, workspace }: Omit<RunFacts, 'definition'>,
  { attempt, task, tmp }: ActiveAttempt,
  worktree: Leased,
): void {
  const { run, config } = workspace;
  if (!attempt.agent) return;
  // The runners are asked, since the journal still shows agents that have died together as running.
  const others = [...state.running].filter((other) => other.agent && isAtWork(attemptDir(run, other)));
  if (others.some((other) => other.task === attempt.task || task.plan.kind === 'call')) return;
  // The last agent to end may be of another kind than the one that left something in the repository.
  for (const adapter of new Set(Object.values(config.agents).map(adapterFor))) {
    adapter.cleanUp?.(placeOf(workspace, worktree, tmp), others.length === 0);
  }
}
