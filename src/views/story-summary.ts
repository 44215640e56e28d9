import { type RunState, taskOf } from '../core/state.ts';
import { runNumber } from '../journal/run-number.ts';
import { formatDuration } from '../text/duration.ts';
import { count, joined } from '../text/lists.ts';
import { clip, oneLine, shellWord } from '../text/plain.ts';
import { formatCost } from './format.ts';
import { describeParked } from './parked.ts';
import type { RunView } from './run-view.ts';
import { heldUpBy } from './tally.ts';
import { nameOf, type TaskView } from './task-view.ts';

/** Where one story stands, for `status STORY`. */
export function storySummary(state: RunState, view: RunView, task: TaskView): string {
  const { key, title, usage, remarks } = task;
  const { attempts } = taskOf(state, key);
  const needs = view.needsYou.filter((need) => need.key === key);
  const name = shellWord(key);
  const spent = joined(', ', count(attempts.length, 'attempt'), formatDuration(usage.ms), formatCost(usage));
  const heading = joined(': ', nameOf(task), task.kind === 'story' && title !== key && clip(title, 200));
  const isUnfinished = task.state !== 'done' || (task.commit !== undefined && !task.delivered);
  return joined(
    '\n',
    `${heading} (run ${view.run})`,
    needs.length === 0 && oneLine(standingLine(task, view)),
    ...needs.flatMap((need) => describeParked(state, need, heldUpBy(view)(key).size)),
    attempts.length > 0 && needs.length === 0 && spent,
    ...remarks.map(({ kind, text }) => `  ${kind}: ${clip(text, 500)}`),
    attempts.length > 0 && oneLine(`More: storyloop report ${name}`),
    isUnfinished && needs.length === 0 && view.next !== undefined && `Next: ${oneLine(view.next)}`,
  );
}

function standingLine(task: TaskView, view: RunView): string {
  const { state, commit, delivered, undone, step, attempt, reason } = task;
  if (commit && undone) return `Landed as ${commit.slice(0, 7)}, and undone in run ${runNumber(undone.run)}.`;
  if (commit && !delivered)
    return joined(
      ' ',
      `Landed as ${commit.slice(0, 7)}, and not delivered.`,
      view.delivery?.reason,
      view.delivery?.fix,
    );
  if (commit) return `${joined(' on ', `Landed as ${commit.slice(0, 7)}`, view.branch)}.`;
  if (state === 'running') return joined(' ', `At ${joined(' on ', step ?? '', attempt?.agent)}.`, attempt?.activity);
  return state === 'done' ? 'Done.' : `${state === 'skipped' ? 'Skipped: ' : ''}${reason}`;
}
