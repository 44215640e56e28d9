import type { Request } from '../core/events.ts';
import type { RunState } from '../core/state.ts';
import type { RunPaths } from '../journal/paths.ts';
import { refuseSecretsInReply } from '../worktree/typed-secrets.ts';
import { refuseIfOutdated } from './outdated-changes.ts';

/** The refusals that need a look at the repository. The core has those that follow from the run's state alone. */
export async function refuseUnfitRequest(run: RunPaths, tasks: RunState['tasks'], request: Request): Promise<void> {
  const task = 'task' in request && request.type !== 'skipped' ? tasks.get(request.task) : undefined;
  if (task && !task.commit) await refuseIfOutdated(run, task.plan);
  if ('text' in request && request.text) await refuseSecretsInReply(run, request.text);
}
