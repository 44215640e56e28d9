import { type RunState, taskOf } from '../core/state.ts';
import { lastAttempt } from '../core/step-state.ts';
import { formatDuration } from '../text/duration.ts';
import { count, joined } from '../text/lists.ts';
import { clip, oneLine, shellWord } from '../text/plain.ts';
import { askedForHelp, bareReason, gist } from './explain.ts';
import { formatCost } from './format.ts';
import { questionIn } from './question.ts';
import type { TaskView } from './task-view.ts';
import { builtOnText, nameOf } from './task-view.ts';
import { describeToolCall } from './tool-call.ts';

const MOST_QUESTION_LINES = 12;
const MOST_FAILURES = 3;

/** All that a person needs in order to free a task. */
export function describeParked(state: RunState, task: TaskView, heldUp: number): string[] {
  const key = shellWord(task.name);
  const { attempts, branch } = taskOf(state, task.key);
  const hasWorked =
    attempts.length > 0 && task.kind !== 'call' && !task.toolCall && !(task.kind === 'step' && task.usage.ms === 0);
  const spent = hasWorked && `(${joined(', ', formatDuration(task.usage.ms), formatCost(task.usage))})`;
  const whereabouts = joined(
    ' ',
    hasWorked && branch !== undefined && `Its work is on branch ${branch}.`,
    task.builtOn.length > 0 && task.cause !== 'lost base' && `It is ${builtOnText(task.builtOn)}.`,
    heldUp > 0 && `It holds up ${count(heldUp, 'story', 'stories')}.`,
  );
  const otherwise =
    task.cause === 'approval' || task.toolCall
      ? `or: storyloop reject ${key}`
      : hasWorked && `details: storyloop logs ${key}`;
  return [
    joined(' ', parkedHeadline(state, task), spent),
    ...reasonLines(state, task).map((line) => `  | ${line}`),
    ...(whereabouts ? [`  ${whereabouts}`] : []),
    `  Next: ${joined('   ', oneLine(task.next ?? ''), otherwise && `(${oneLine(otherwise)})`)}`,
  ];
}

export function parkedHeadline(state: RunState, task: TaskView): string {
  const asks = task.cause === 'failure' && askedForHelp(taskOf(state, task.key), task.step);
  const waits = task.toolCall ? 'waits for approval of a tool call' : task.cause === 'approval' && 'waits for approval';
  const what = waits || (asks ? 'is parked with a question' : 'is parked');
  return oneLine(
    joined(' ', nameOf(task), what, task.step !== null && task.step !== nameOf(task) && `at ${task.step}`),
  );
}

/** Why the task is parked. A failed gate gets one line for each failure, as the rest of its evidence is meant for the agent. */
export function reasonLines(state: RunState, task: TaskView): string[] {
  if (task.toolCall) return describeToolCall(task.toolCall).split('\n');
  const step = taskOf(state, task.key).steps.get(task.step ?? '');
  const last = state.attempts.get((step && lastAttempt(step)) ?? 0)?.end?.outcome;
  if (last?.kind === 'gate failed' && last.reason === task.reason) {
    return [...new Set(task.reason.split('\n\n', MOST_FAILURES).map(gist))].filter(Boolean);
  }
  const lines = bareReason(task)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const shown = lines.slice(0, MOST_QUESTION_LINES).map((line) => clip(line, 600));
  if (lines.length === shown.length) return shown;
  const asked = questionIn(bareReason(task))
    .split('\n')
    .filter(Boolean)
    .map((line) => clip(line, 600));
  return [...asked.filter((line) => !shown.includes(line)), ...shown, '… the rest is in `storyloop status --json`'];
}
