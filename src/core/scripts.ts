import type { Moment } from './budget.ts';
import type { AttemptStart } from './events.ts';
import { type RunState, ruleOf, stepsWith, type Task, taskOf } from './state.ts';
import type { StepState } from './step-state.ts';
import { addTask, openRound, reset } from './tasks.ts';
import type { Json } from './terms.ts';

export function scriptStep({ script }: RunState): StepState | undefined {
  return script && [...script.steps.values()].find(({ rule }) => rule.kind === 'script');
}

/** What the run's script has returned. */
export function scriptResult(state: RunState): Json | undefined {
  return scriptStep(state)?.output;
}

export function isScript(state: RunState, attempt: AttemptStart): boolean {
  return ruleOf(state, attempt).kind === 'script';
}

/**
 * The open tasks, without the calls that may not start now. A script that has just started first replays the journal
 * and drops the calls that it no longer makes. Its calls wait until it has reported that, which puts it in `live`.
 * Calls start in the order in which they were made, so the rest of a long queue is left out once `hasEnough`.
 */
export function* tasksToConsider(state: RunState, { live }: Moment, hasEnough: () => boolean): Generator<Task> {
  const step = scriptStep(state);
  const isCalling = step?.status === 'running' && live.has(step.attempt);
  for (const task of state.open) {
    if (task.plan.kind !== 'call') yield task;
    else if (isCalling && hasEnough()) return;
    else if (isCalling) yield task;
  }
}

/**
 * Whether the attempt is a call whose script has ended, or a script that waits for calls which cannot start.
 * A script whose calls have all ended is left alone: it may be about to return, which costs nothing.
 */
export function hasLostItsPurpose(state: RunState, attempt: AttemptStart, atStandstill: boolean): boolean {
  if (isScript(state, attempt)) return atStandstill && hasOpenCalls(state);
  return taskOf(state, attempt.task).plan.kind === 'call' && scriptStep(state)?.status !== 'running';
}

export function openCalls(state: RunState): Task[] {
  return [...state.open].filter(({ plan }) => plan.kind === 'call');
}

export function hasOpenCalls(state: RunState): boolean {
  for (const { plan } of state.open) if (plan.kind === 'call') return true;
  return false;
}

/**
 * On `resume`, a script that is not running starts again from its first line, since the user may have edited it.
 * If its work has landed already, a new task is added for it.
 */
export function rerunScript(state: RunState, evenIfLanded: boolean): void {
  const { script } = state;
  if (!script || stepsWith(script, 'running').length > 0 || (script.end && !evenIfLanded)) return;
  // If a failed call made the script fail, replaying that call's answer would make it fail again.
  if (script.end || scriptStep(state)?.failure !== undefined) {
    retryFailedCalls(state);
    state.timers.clear();
  }
  if (!script.end) {
    for (const step of script.steps.values()) reset(step);
    return;
  }
  const earlier = [...state.tasks.values()].filter(({ plan }) => plan.flow === script.plan.flow).length;
  addTask(state, { ...script.plan, key: `run-${earlier + 1}` });
}

function retryFailedCalls(state: RunState): void {
  for (const task of state.tasks.values()) {
    const [failed] = task.plan.kind === 'call' && !task.end ? stepsWith(task, 'parked') : [];
    if (!failed) continue;
    openRound(failed);
    state.open.add(task);
  }
}

/**
 * Gives a timer its place in the order of a script's answers: after the attempts that have ended, and before the next
 * one to end. The fraction grows with each timer, which keeps timers in order among themselves.
 */
export function noteTimer({ timers, attempts, running }: RunState, timer: string): void {
  timers.set(timer, attempts.size - running.size + 1 - 1 / (timers.size + 2));
}
