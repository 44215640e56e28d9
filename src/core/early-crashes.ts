import type { Outcome } from './events.ts';
import { limitedName } from './routes.ts';
import { type Attempt, type RunState, stepOf, taskOf } from './state.ts';
import { lastAttempt, moveTo } from './step-state.ts';

// The adapters know the usual errors of an account. This is the net for the others: an agent that keeps crashing in the
// same way before it has done anything, whatever the story, would otherwise use up every story's attempts in seconds.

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

/** Stories that start together may all meet one passing fault, so one of them must have met it again. */
function looksGeneral(attempts: Attempt[]): boolean {
  const tasks = new Set(attempts.map(({ task }) => task)).size;
  return tasks > 1 && attempts.length > tasks;
}

/** The attempt no longer counts against its step. */
function refundAttempt(state: RunState, attempt: Attempt): void {
  const task = taskOf(state, attempt.task);
  const step = stepOf(task, attempt.step);
  // A call that has parked has told its script so.
  if (!state.open.has(task) || step.rule.role === 'triage') return;
  step.used = Math.max(0, step.used - 1);
  step.judged--;
  if (step.status !== 'parked' || lastAttempt(step) !== attempt.id) return;
  moveTo(step, { status: 'pending', next: { kind: 'work' } });
  task.triaged = false;
}
