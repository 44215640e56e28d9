import { addSpending } from '../core/outcomes.ts';
import type { Spending } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import { formatDuration } from '../text/duration.ts';
import { count, joined } from '../text/lists.ts';
import { clip } from '../text/plain.ts';
import { alignRight, formatCost } from './format.ts';
import type { RunView } from './run-view.ts';
import type { TaskView } from './task-view.ts';
import { nameOf } from './task-view.ts';
/** A script's calls by phase, in the order in which the phases began. */
export function phaseLines({ tasks }: RunView): string[] {
  const phases = new Map<string, { calls: number; done: number; spent: Spending }>();
  for (const { phase, state, usage } of tasks) {
    if (phase === undefined) continue;
    const total = phases.get(phase) ?? { calls: 0, done: 0, spent: noSpending() };
    total.calls++;
    if (state === 'done') total.done++;
    addSpending(total.spent, { ms: usage.ms, usage });
    phases.set(phase, total);
  }
  return alignRight(
    [...phases].map(([phase, { calls, done, spent }]) => [
      `${done} of ${count(calls, 'call')}`,
      formatDuration(spent.ms),
      formatCost(spent),
      clip(phase, 80),
    ]),
  );
}

export function phased(task: TaskView): string {
  return joined(' ', nameOf(task), task.phase !== undefined && `(${clip(task.phase, 40)})`);
}
