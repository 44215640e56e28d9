import type { TaskPlan } from './run-plan.ts';
import { type RunState, stepsWith, type Task } from './state.ts';

/** Whether this is the single task of a script, or of a loop of `run` steps. It is shown by its title, not its key. */
export function isWholeRun({ key, kind }: Pick<TaskPlan, 'key' | 'kind'>): boolean {
  return kind === 'run' && /^run(-\d+)?$/.test(key);
}

/** The task of a loop that has no stories. Its steps are shown and steered as stories are. */
export function loopTask(state: RunState): Task | undefined {
  const task = state.tasks.get('run');
  return task && isWholeRun(task.plan) && !state.script ? task : undefined;
}

/** What a person types to steer a task at this step. The task's key is enough while no other step of it is in question. */
export function steeringName(state: RunState, task: Task, step: string | undefined): string {
  const { key } = task.plan;
  if (step === undefined || task.steps.get(step)?.rule.kind === 'land') return key;
  if (task === loopTask(state)) return state.tasks.has(step) ? `${key}/${step}` : step;
  return stepsWith(task, 'parked', 'asking', 'running').length > 1 ? `${key}/${step}` : key;
}
