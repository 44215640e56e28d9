import { builtOn } from '../../core/ahead.ts';
import { attemptSpending, withLive } from '../../core/budget.ts';
import { loopTask } from '../../core/names.ts';
import { type Attempt, type RunState, stepOf, taskOf } from '../../core/state.ts';
import { formatDuration } from '../../text/duration.ts';
import { joined } from '../../text/lists.ts';
import { clip, oneLine } from '../../text/plain.ts';
import { widthOf } from '../../text/width.ts';
import { formatCost } from '../format.ts';
import type { ViewMoment } from '../moment.ts';
import { builtOnText, labelOf, phaseOf } from '../task-view.ts';
import { cell, type Look, type Span } from './style.ts';

const LOOKS: (Look | undefined)[] = ['bold', 'cyan', undefined, undefined, undefined];
/** The largest share of the terminal's width that a task's name may take. */
const NAME_SHARE = 0.28;
const WIDEST_CELL = 14;

/** A line for each attempt: story, step, agent, time, the story's cost so far, and what the agent is doing. */
export function activeLines(state: RunState, attempts: Attempt[], moment: ViewMoment, columns: number): Span[][] {
  const rows = attempts.map((attempt) => rowOf(state, attempt, moment));
  const widths = LOOKS.map((_, at) =>
    Math.min(
      at === 0 ? Math.ceil(columns * NAME_SHARE) : WIDEST_CELL,
      Math.max(...rows.map(({ cells }) => widthOf(cells[at] ?? ''))),
    ),
  );
  return rows.map(({ cells, activity }) => [
    ['● ', 'cyan'],
    ...widths.flatMap((width, at): Span[] => (width > 0 ? [[cell(cells[at] ?? '', width), LOOKS[at]], ['  ']] : [])),
    [activity, 'dim'],
  ]);
}

function rowOf(state: RunState, attempt: Attempt, moment: ViewMoment): { cells: string[]; activity: string } {
  const task = taskOf(state, attempt.task);
  const isLanding = stepOf(task, attempt.step).rule.kind === 'land';
  const step = isLanding ? 'land' : task.plan.kind === 'call' ? (phaseOf(task.plan) ?? '') : attempt.step;
  const isOwnRow = task === loopTask(state) && !isLanding;
  const usage = isOwnRow ? moment.live.get(attempt.id)?.usage : withLive(state, moment, task.spent, task);
  return {
    cells: [
      isOwnRow ? oneLine(step) : labelOf(task.plan),
      oneLine(`${isOwnRow ? '' : step}${attempt.number > 1 ? ` #${attempt.number}` : ''}`),
      oneLine(attempt.agent?.name ?? ''),
      formatDuration(attemptSpending(attempt, moment).ms),
      usage ? formatCost(usage) : '',
    ],
    activity: joined(' · ', builtOnText(builtOn(state, task)), clip(moment.live.get(attempt.id)?.activity ?? '', 200)),
  };
}
