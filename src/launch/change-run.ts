import { checkModes } from '../attempt/modes.ts';
import { namedAgents } from '../core/routes.ts';
import type { RunPlan } from '../core/run-plan.ts';
import { UserError } from '../problem.ts';
import { checkCommitted } from './checkout-checks.ts';
import { checkMachine } from './machine-checks.ts';
import type { Ready } from './preflight.ts';

// What the runs of a rework and of an undo have in common.

/** Makes these the run's tasks, and checks what they need. `stories` are the keys of those that they change. */
export async function withChanges(
  ready: Ready,
  work: Pick<RunPlan, 'title' | 'tasks'>,
  stories: string[],
): Promise<Ready> {
  const { dir, config, loop, tracker } = ready.project;
  const runPlan = { ...ready.runPlan, ...work };
  const routing = { plan: runPlan, settings: runPlan.settings };
  const agents = namedAgents(routing);
  const files = tracker ? [tracker.layout.board, ...stories.map((key) => tracker.storyFile(dir, key).path)] : [];
  const problems = [
    ...(await checkMachine(config, loop, agents)),
    ...checkModes(config, loop, routing),
    ...(await checkCommitted(ready.repo, dir, files)),
  ];
  if (problems.length > 0) throw new UserError(problems);
  return { ...ready, runPlan, agents };
}
