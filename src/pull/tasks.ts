import type { Event } from '../core/events.ts';
import { pullTasks } from '../core/pull-request.ts';
import type { PullWork } from '../core/pull-terms.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import type { Task } from '../core/state.ts';
import type { Journal } from '../journal/write.ts';
import { pullFlow } from '../loop/pull-steps.ts';
import { maskedJson } from '../secrets/secrets.ts';
import type { PullContext } from './context.ts';

/** Adds a task for the pull request to the run. With `parkedFor`, it does not start until a person retries it. */
export function addPullTask(
  { journal, loop }: Pick<PullContext, 'journal' | 'loop'>,
  work: { title: string; pull: PullWork },
  parkedFor?: string,
): void {
  const { state, secrets } = journal;
  const { kind } = work.pull;
  const key = `${kind}-${pullTasks(state, kind).length + 1}`;
  const task: TaskPlan = { key, kind: 'run', flow: `pr-${kind}`, needs: [], ...JSON.parse(maskedJson(work, secrets)) };
  const rules = pullFlow(loop, kind).map((rule) => ({ ...rule, routedAs: rule.vouches ? 'review' : 'dev' }));
  const steps = rules.filter((rule) => rule.role === 'main' && rule.kind !== 'land');
  // A merge begins at its landing. Only if that fails is there anything to resolve, and then to review.
  if (kind === 'merge') task.passed = Object.fromEntries(steps.map(({ id }) => [id, {}]));
  const parking: Event[] =
    parkedFor && steps[0] ? [{ type: 'step-parked', task: key, step: steps[0].id, reason: parkedFor }] : [];
  journal.append({ type: 'task-added', task, rules }, ...parking);
}

/** Ends those of these tasks that are open, as there is no need for them any more. */
export function dropTasks(journal: Journal, tasks: Task[], reason: string): void {
  const open = tasks.filter(({ end, takenOver }) => !end && !takenOver);
  journal.append(...open.map(({ plan }): Event => ({ type: 'skipped', task: plan.key, reason, code: 'not needed' })));
}
