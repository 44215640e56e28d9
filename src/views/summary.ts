import type { RunState } from '../core/state.ts';
import { oneLine } from '../text/plain.ts';
import { type ViewMoment, viewRun } from './run-view.ts';

export function summaryText(state: RunState, moment: ViewMoment): string {
  const view = viewRun(state, moment);
  const lines = [...view.stories, ...view.tasks].map((task) => oneLine(`${task.key} ${task.state} ${task.reason}`));
  return [...lines, oneLine(`${view.state} ${view.reason}`)].join('\n');
}
