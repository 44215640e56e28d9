import type { RunPlan, StepRule, TaskPlan } from '../core/run-plan.ts';
import type { Task } from '../core/state.ts';
import type { Definition } from '../journal/definition.ts';
import { readDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { safeName } from '../journal/paths.ts';
import { readTakenOut, stepChanges } from '../journal/step-changes.ts';
import type { Loop } from '../loop/loop.ts';
import { isBuiltIn, stepNamed } from '../loop/loop.ts';
import { groupBy } from '../text/group-by.ts';
import { joined, someOf } from '../text/lists.ts';
import type { Story } from '../tracker/tracker.ts';
import { labelOf } from '../views/task-view.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import { workRef } from '../worktree/worktree.ts';
import type { EarlierRun, EarlierRuns } from './earlier-runs.ts';
/**
 * The latest run that holds unfinished work of this task. A story is the same story in any loop. Other work is taken over
 * only by the same loop of the user's, and not once a person has skipped it, which is how they start afresh.
 */
export function holderOf(
  task: TaskPlan,
  plan: RunPlan,
  loop: Loop,
  { runs, refs }: EarlierRuns,
): EarlierRun | undefined {
  const holders = runs.filter(({ run }) => refs.has(workRef(run.id, leaseName(run.id, task))));
  if (leaseName(plan.id, task) === safeName(task.key)) return holders[0];
  const steps = (plan.flows[task.flow] ?? []).map(({ id }) => stepNamed(loop, id));
  if (steps.every(isBuiltIn) || steps.some(({ kind }) => kind === 'script')) return undefined;
  const holder = holders.find(({ run, state }) => !state.script && readDefinition(run).loop.name === loop.name);
  return holder?.state.tasks.get(task.key)?.end ? undefined : holder;
}

/** What the task's steps have changed in all its runs. It is superseded if the step is gone, or is done again. */
export function changesOf(
  { run, state }: EarlierRun,
  task: Task,
  rules: StepRule[],
  repeated: string[],
): Definition['earlierChanges'][string] {
  const kept = rules
    .filter(({ id, role }) => role === 'main' && !repeated.includes(id))
    .flatMap(({ id, repair }) => [id, repair]);
  const takenOut = readTakenOut(run);
  const own = stepChanges(run, state, task).map((change) => ({ ...change, superseded: false }));
  return [...(readDefinition(run).earlierChanges[task.plan.key] ?? []), ...own]
    .filter(({ id }) => !takenOut.includes(id))
    .map((change) => ({ ...change, superseded: change.superseded || !kept.includes(change.step) }));
}

export function describeEarlierWork(
  task: TaskPlan,
  from: RunPaths,
  earlier: Task,
  changed: Map<string, string>,
): string {
  const kept = task.kind === 'story' ? [] : Object.keys(task.passed ?? {});
  const again = [...changed].filter(([id]) => earlier.steps.get(id)?.status === 'passed');
  const reasons = [...groupBy(again, ([, reason]) => reason)].map(
    ([reason, steps]) => `${someOf(steps.map(([id]) => id))}, as ${reason}`,
  );
  return joined(
    ' ',
    `${labelOf(task)} goes on from its work in run ${from.id}.`,
    kept.length > 0 && `Not repeated: ${someOf(kept)}.`,
    reasons.length > 0 && `Repeated, with the steps after: ${reasons.join('; ')}.`,
  );
}

/** Work that was built ahead no longer waits for the stories under it that have landed since. */
export function forgetLandedLayers(tasks: TaskPlan[], stories: Story[]): void {
  const landed = new Set(stories.filter(({ status, dropped }) => status === 'done' && !dropped).map(({ key }) => key));
  for (const task of tasks) task.base &&= { ...task.base, on: task.base.on.filter((layer) => !landed.has(layer.task)) };
}
