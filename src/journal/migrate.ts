import type { TaskPlan } from '../core/run-plan.ts';
import type { Guidance } from '../core/terms.ts';
import type { Line } from './format.ts';
// Runs that an earlier release stored are brought up to date as they are read. Their files are never rewritten.

/** Format 1 had no codes, and told two cases by their wording. Its guidance was bare text. */
export function upgradeEvent(line: Line): Line {
  if (line.type === 'run-started') return { ...line, plan: { ...line.plan, tasks: line.plan.tasks.map(upgradeTask) } };
  if (line.type === 'skipped' && line.reason === 'The script no longer makes this call.')
    return { ...line, code: 'call dropped' };
  if (line.type !== 'attempt-ended' || line.outcome.kind !== 'blocked') return line;
  const wantsMessage = line.outcome.reason.startsWith('The commit-msg hook refuses the commit message.');
  return wantsMessage ? { ...line, outcome: { ...line.outcome, wants: 'commit message' } } : line;
}

function upgradeTask(task: TaskPlan): TaskPlan {
  const upgrade = (item: Guidance | string): Guidance =>
    typeof item === 'string' ? { kind: 'advice', text: item } : item;
  // Only the passes that came from an earlier run had remarks. Which of them its status alone would give is not stored.
  const isTakenOver = Object.values(task.passed ?? {}).some(({ remarks }) => remarks !== undefined);
  const upgraded = isTakenOver && !task.commit ? { passedOnBoard: {}, ...task } : task;
  return task.guidance ? { ...upgraded, guidance: task.guidance.map(upgrade) } : upgraded;
}
