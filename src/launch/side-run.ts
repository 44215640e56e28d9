import type { PlannedText, TaskPlan } from '../core/run-plan.ts';
import { shellWord } from '../text/plain.ts';

// The parts of a run's definition that come from its tasks, when those are reworks or undos.

export function changedStories(tasks: TaskPlan[]): Record<string, PlannedText> {
  return Object.fromEntries(tasks.flatMap(({ key, change, story }) => (change && story ? [[key, story]] : [])));
}

/** The command that asks for the same change again. */
export function changeCommand(tasks: TaskPlan[]): string | undefined {
  const changes = tasks.flatMap(({ change }) => change ?? []);
  const last = changes.at(-1);
  if (!last) return undefined;
  const command = `storyloop ${last.kind} ${shellWord(last.story)}`;
  if (last.kind === 'rework') return `${command} ${shellWord(last.wish)}`;
  return changes.length > 1 ? `${command} --with-dependents` : command;
}
