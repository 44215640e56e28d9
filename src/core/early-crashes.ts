import type { Outcome } from './events.ts';
import { limitedName } from './routes.ts';
import { type Attempt, type RunState, stepOf, taskOf } from './state.ts';
import { lastAttempt, moveTo } from './step-state.ts';

// The adapters recognise the usual account errors, and this file catches the rest. An agent that crashes in the same
// way for every story, before it has done anything, would otherwise use up all their attempts in seconds.

/** Pauses the run if this outcome shows that the fault is the agent's and no story's. Returns whether it is. */
export function pauseForEarlyCrashes(state: RunState, attempt: Attempt, outcome: Outcome): boolean {
  if (!attempt.agent) return false;
  const key = limitedName(attempt.agent, true);
  if (outcome.kind !== 'crashed' || outcome.signature === undefined) {
    if (outcome.kind !== 'interrupted') state.earlyCrashes.delete(key);
    return false;
  }
  const known = state.earlyCrashes.get(key);
  const earlier = known?.signature === outcome.signature ? known.attempts : [];
  const attempts = [...earlier, attempt];
  state.earlyCrashes.set(key, { signature: outcome.signature, attempts });
  if (!looksGeneral(attempts)) return false;

  if (!looksGeneral(earlier)) for (const each of earlier) refundAttempt(state, each);
  state.halt ??= {
    kind: 'environment',
    reason: `${attempt.agent.name} fails in the same way for several stories, before it does any work. ${outcome.reason}`,
    fix: `Run ${attempt.agent.name} yourself and put right what it reports, or route the work to another agent.`,
  };
  return true;
}

/**
 * Stories that start together may all hit the same brief fault. It counts as general only once one of them has hit it
 * twice.
 */
function looksGeneral(attempts: Attempt[]): boolean {
  const tasks = new Set(attempts.map(({ task }) => task)).size;
  return tasks > 1 && attempts.length > tasks;
}

/** The attempt no longer counts against its step. */
function refundAttempt(state: RunState, attempt: Attempt): void {
  const task = taskOf(state, attempt.task);
  const step = stepOf(task, attempt.step);
  // A script has already been told that its parked call failed, so that cannot be taken back.
  if (!state.open.has(task) || step.rule.role === 'triage') return;
  step.used = Math.max(0, step.used - 1);
  step.judged--;
  if (step.status !== 'parked' || lastAttempt(step) !== attempt.id) return;
  moveTo(step, { status: 'pending', next: { kind: 'work' } });
  task.triaged = false;
}
