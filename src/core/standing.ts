import { layersToStartOn, lostLayers, mayBuildAhead } from './ahead.ts';
import { type Moment, runCapReached, storyCapReached } from './budget.ts';
import { availability, dueSteps, standsBackFor, unmetNeeds } from './readiness.ts';
import type { ToolCall } from './state.ts';
import { attemptOf, type RunState, stepAtWork, stepOf, stepsWith, type Task } from './state.ts';
import type { StepIn, StepState } from './step-state.ts';
import { isOver, isSkippedByPerson } from './step-state.ts';
import type { Cap } from './terms.ts';
import { waitingToolCalls } from './tool-calls.ts';
import { agentsAtWeeklyBudget, heldByWeeklyBudget } from './weekly.ts';

/** Where a task stands, and why. */
export type Standing = { step: string | undefined } & (
  | { state: 'done' | 'running' }
  | { state: 'skipped'; reason: string }
  | { state: 'parked'; cause: 'failure' | 'approval'; reason: string }
  | { state: 'parked'; cause: 'tool call'; call: ToolCall }
  | { state: 'parked'; cause: 'hold'; reason: string; fix: string }
  | { state: 'parked'; cause: 'story budget'; cap: Cap }
  | { state: 'parked'; cause: 'lost base'; stories: string[] }
  | { state: 'waiting'; cause: 'needs'; needs: string[] }
  | { state: 'waiting'; cause: 'landing'; behind: string }
  | { state: 'waiting'; cause: 'usage limit'; agent: string; until: number }
  | { state: 'waiting'; cause: 'weekly budget'; agent: string }
  | { state: 'waiting'; cause: 'back-off'; until: number }
  | { state: 'waiting'; cause: 'job' | 'halt' | 'takeover' }
);

export function standingOf(state: RunState, task: Task, moment: Moment): Standing {
  if (task.end?.kind === 'done') return { state: 'done', step: undefined };
  if (task.end) return { state: 'skipped', step: undefined, reason: task.end.reason };
  if (task.plan.hold) return { state: 'parked', step: undefined, cause: 'hold', ...task.plan.hold };
  const [running] = stepsWith(task, 'running');
  if (running) return { state: 'running', step: running.rule.id };
  const [due] = dueSteps(task);
  const step = due?.rule.id;
  if (task.takenOver) return { state: 'waiting', step, cause: 'takeover' };
  const [stuck] = stepsWith(task, 'parked', 'asking');
  return stuck ? stuckAt(stuck) : waitingAt(state, task, due, moment);
}

/** Where one step of a task stands. */
export function stepStanding(state: RunState, task: Task, main: StepState, moment: Moment): Standing {
  const atWork = stepAtWork(task, main);
  const step = atWork.rule.id;
  if (main.status === 'passed') return { state: 'done', step };
  if (main.status === 'skipped') return { state: 'skipped', step, reason: whySkipped(main) };
  if (task.end) return { ...standingOf(state, task, moment), step };
  if (atWork.status === 'running') return { state: 'running', step };
  if (task.takenOver) return { state: 'waiting', step, cause: 'takeover' };
  if (atWork.status === 'parked' || atWork.status === 'asking') return stuckAt(atWork);
  const needs = main.rule.needs.filter((need) => !isOver(stepOf(task, need)));
  if (needs.length > 0) return { state: 'waiting', step, cause: 'needs', needs };
  return waitingAt(state, task, atWork.status === 'pending' ? atWork : undefined, moment);
}

function whySkipped(step: StepState): string {
  if (isSkippedByPerson(step)) return 'You skipped it.';
  return step.conditionHolds === false ? 'Its condition does not hold.' : 'A retry started from a later step.';
}

/**
 * Everything that a person must do for a task, even while other steps of it run. A failed call is not listed, as its
 * script handles that.
 */
export function needsOf(state: RunState, task: Task, moment: Moment): Standing[] {
  if (task.end || task.takenOver) return [];
  const calls = waitingToolCalls(state).flatMap((call): Standing[] => {
    const { task: key, step } = attemptOf(state, call.attempt);
    return key === task.plan.key ? [{ state: 'parked', step, cause: 'tool call', call }] : [];
  });
  if (task.plan.kind === 'call') return calls;
  const stuck = [...stepsWith(task, 'parked', 'asking').map(stuckAt), ...calls];
  return stuck.length > 0 ? stuck : [standingOf(state, task, moment)].filter((whole) => whole.state === 'parked');
}

function stuckAt({ rule, status, reason }: StepIn<'parked' | 'asking'>): Standing {
  return { state: 'parked', step: rule.id, cause: status === 'asking' ? 'approval' : 'failure', reason };
}

function waitingAt(state: RunState, task: Task, due: StepIn<'pending'> | undefined, moment: Moment): Standing {
  const step = due?.rule.id;
  const lost = task.mayShed ? [] : lostLayers(state, task);
  if (lost.length > 0) return { state: 'parked', step, cause: 'lost base', stories: lost };
  const needs = unmetNeeds(state, task);
  const mayStart = due?.rule.kind !== 'land' && layersToStartOn(state, task, moment, mayBuildAhead(state, moment));
  if (needs.length > 0 && !mayStart) return { state: 'waiting', step, cause: 'needs', needs };
  const cap = due?.rule.kind === 'land' ? undefined : storyCapReached(state, task, moment);
  if (cap) return { state: 'parked', step, cause: 'story budget', cap };
  if (state.halt || runCapReached(state, moment)) return { state: 'waiting', step, cause: 'halt' };
  const atBudget = agentsAtWeeklyBudget(state, moment);
  const agent = heldByWeeklyBudget(state, task, atBudget);
  if (agent !== undefined) return { state: 'waiting', step, cause: 'weekly budget', agent };
  const behind = standsBackFor(state, task);
  if (behind) return { state: 'waiting', step, cause: 'landing', behind: behind.plan.key };
  const found = due && availability(state, task, due, moment.now, atBudget);
  if (!found || 'agent' in found) return { state: 'waiting', step, cause: 'job' };
  if (found.resting === undefined) return { state: 'waiting', step, cause: 'back-off', until: found.until };
  return { state: 'waiting', step, cause: 'usage limit', agent: found.resting, until: found.until };
}

/** The tasks that have landed and are not yet on the user's branch. */
export function undelivered(state: RunState): Task[] {
  return [...state.tasks.values()].filter((task) => task.end?.kind === 'done' && !task.delivered && hasLanded(task));
}

function hasLanded(task: Task): boolean {
  return stepsWith(task, 'passed').some((step) => step.rule.kind === 'land');
}

/** All that was selected is over and delivered. */
export function isWorkDone(state: RunState): boolean {
  return state.open.size === 0 && state.running.size === 0 && undelivered(state).length === 0;
}

/** The work is done, and so is its pull request if it is to have one. */
export function isComplete(state: RunState): boolean {
  return isWorkDone(state) && (!state.settings.pr || state.pull.settled);
}

export function exitCodeOf(state: RunState): 0 | 3 | 130 {
  if (isComplete(state)) return 0;
  return state.halt?.kind === 'stopped' ? 130 : 3;
}
