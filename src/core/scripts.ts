import type { Moment } from './budget.ts';
import { type RunState, type StepState, stepsWith, type Task } from './state.ts';
import { addTask, openRound, reset } from './tasks.ts';
import type { Json } from './terms.ts';

export function scriptStep({ script }: RunState): StepState | undefined {
  return script && [...script.steps.values()].find(({ rule }) => rule.kind === 'script');
}

/** What the run's script has returned. */
export function scriptResult(state: RunState): Json | undefined {
  return scriptStep(state)?.output;
}

/**
 * A script reports its progress once it has caught up with the journal and dropped the calls that it no longer makes.
 * Until then no call may start.
 */
export function scriptIsCalling(state: RunState, { live }: Moment): boolean {
  const step = scriptStep(state);
  return step?.status === 'running' && live.has(step.last ?? 0);
}

export function openCalls(state: RunState): Task[] {
  return [...state.open].filter(({ plan }) => plan.kind === 'call');
}

export function hasOpenCalls(state: RunState): boolean {
  for (const { plan } of state.open) if (plan.kind === 'call') return true;
  return false;
}

/** Has a script that is not at work run from the top, as it may have been edited. One that has landed gets a new task. */
export function rerunScript(state: RunState, evenIfLanded: boolean): void {
  const { script } = state;
  if (!script || stepsWith(script, 'running').length > 0 || (script.end && !evenIfLanded)) return;
  // It would fail in the same way if a failed call were the cause and gave the same answer.
  if (script.end || scriptStep(state)?.failure !== undefined) retryFailedCalls(state);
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
