import type { Outcome } from './events.ts';
import { servedBy, stepOf, type Task } from './state.ts';
import { addRemarks, isOver, moveTo, type StepState } from './step-state.ts';
import { passedReviews } from './tasks.ts';

// A review begins by catching up with other work, and the project's checks run beside it. Either can send the work
// back before the reviewer has had a say, which costs the review none of its attempts.

export type SentBack = Outcome & { kind: 'sent back' };

/** Whether the next thing to happen after this step is one review, beside which its checks can run. */
export function mayDeferChecks(task: Task, step: StepState): boolean {
  const next = stepsNextAfter(task, step);
  return (
    task.plan.kind === 'story' &&
    !step.rule.vouches &&
    next.length === 1 &&
    next.every(
      ({ rule, conditionHolds }) => rule.kind === 'agent' && rule.vouches && (!rule.conditional || conditionHolds),
    )
  );
}

function stepsNextAfter(task: Task, step: StepState): StepState[] {
  const served = servedBy(task, step.rule.id);
  if (served && served.rule.kind !== 'land') return [served];
  // After any other repair of a landing, it is not yet known whether the review runs again.
  if (served && !served.merge?.files.length && passedReviews(task).length > 0) return [];
  const isBehind = (other: StepState): boolean =>
    other === step || (isOver(other) && !(served && other.status === 'passed' && other.rule.vouches));
  return [...task.steps.values()].filter(
    (other) =>
      other.rule.role === 'main' && !isBehind(other) && other.rule.needs.every((id) => isBehind(stepOf(task, id))),
  );
}

/** A story's landing, if it has a repair to which conflicts can go. */
export function repairableLanding(task: Task): StepState | undefined {
  return [...task.steps.values()].find(({ rule }) => rule.kind === 'land' && rule.repair !== undefined);
}

/** Saves what a step needs in order to go on if its checks fail later. It is called before the pass resets the step. */
export function noteUnchecked(task: Task, step: StepState): void {
  const { rule, used, session } = step;
  task.unchecked = { step: rule.id, used, session, served: servedBy(task, rule.id)?.rule.id };
}

/**
 * Cuts a review short. If the checks have failed, this returns the step that wrote the code, which the caller must then
 * fail.
 */
export function sendBack(task: Task, review: StepState, outcome: SentBack): StepState | undefined {
  moveTo(review, { status: 'pending', next: { kind: 'work' } });
  review.session = undefined;
  const { unchecked } = task;
  if (outcome.by === 'remarks') {
    addRemarks(stepOf(task, unchecked?.step ?? review.rule.id), outcome.remarks ?? []);
    return undefined;
  }
  if (outcome.by === 'checks' && unchecked) {
    task.unchecked = undefined;
    const author = stepOf(task, unchecked.step);
    moveTo(author, { status: 'pending', next: { kind: 'work' } });
    if (unchecked.served) stepOf(task, unchecked.served).awaits = unchecked.step;
    return Object.assign(author, { used: unchecked.used, session: unchecked.session, opensRound: false });
  }
  const landing = repairableLanding(task);
  const { reason: failure, merge } = outcome;
  if (landing) Object.assign(landing, { awaits: landing.rule.repair, failure, merge, evidence: undefined });
  task.moved = undefined;
  return undefined;
}
