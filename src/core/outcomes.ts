import { correctionBefore } from './correction.ts';
import { pauseForEarlyCrashes } from './early-crashes.ts';
import type { AttemptEnd, Outcome } from './events.ts';
import { isInference, takeInferredNeeds } from './inferred-needs.ts';
import { limitedName } from './routes.ts';
import { writesCode } from './run-plan.ts';
import { noteUnchecked, sendBack } from './send-back.ts';
import { type Attempt, attemptOf, type RunState, type Spending, servedBy, stepOf, type Task, taskOf } from './state.ts';
import type { NextAttempt, StepState, Wanted } from './step-state.ts';
import { moveTo, nextAttemptOf, noSetbacks, repairOf } from './step-state.ts';
import { endTask, finishIfComplete, park, passedReviews, reopenReviews, reset } from './tasks.ts';
import type { Remark } from './terms.ts';
import { waitingToolCalls } from './tool-calls.ts';
import { applyTriage } from './triage.ts';
import { noteWeekly } from './weekly.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** The waits after each transient error in a row: a little over an hour in all, and then the run pauses. */
export const BACKOFF_MS = [2 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 5 * MINUTE, 20 * MINUTE, 40 * MINUTE];
const MOST_INTERRUPTIONS = 20;
const MOST_FREE_CONFLICTS = 8;
const REST_WITHOUT_RESET_MS = 15 * MINUTE;

/** What the end of an attempt means for its step, its task and the run. */
export function endAttempt(state: RunState, end: AttemptEnd & { at: number }): void {
  const attempt = attemptOf(state, end.id);
  const task = taskOf(state, attempt.task);
  const step = stepOf(task, attempt.step);
  attempt.end = end;
  task.offered = undefined;
  task.branch = end.branch ?? task.branch;
  state.running.delete(attempt);
  for (const total of [state.spent, task.spent, task.spentSinceRetry]) addSpending(total, end);
  task.spentSinceRetry.ms -= Math.min(attempt.waitedMs, end.ms);
  for (const call of waitingToolCalls(state)) if (call.attempt === attempt.id) call.status = 'unanswered';
  task.lastEnd = { order: state.attempts.size - state.running.size, runTokens: state.spent.tokens };

  noteWeekly(state, attempt, end);

  const { outcome } = end;
  // A commit that has landed cannot be called off, so this counts even if a request has overtaken the attempt.
  if (outcome.kind === 'passed' && step.rule.kind === 'land') {
    task.commit = outcome.commit;
    task.snapshot = undefined;
    moveTo(step, { status: 'passed' });
    step.remarks = outcome.remarks ?? [];
    endTask(state, task, { kind: 'done' });
    return;
  }
  if (task.overtaken.includes(attempt.id)) {
    if (end.changedCode) reopenReviews(task);
    return;
  }

  moveTo(step, { status: 'pending', next: { kind: 'work', after: attempt.id } });
  step.changedCode ||= end.changedCode;
  if (attempt.agent && (outcome.kind !== 'no base' || outcome.unjudged))
    step.session = end.session && { id: end.session.id, totals: end.session.totals, agent: attempt.agent.name };
  if (pauseForEarlyCrashes(state, attempt, outcome)) return;
  switch (outcome.kind) {
    case 'passed':
      pass(state, task, judged(step, attempt), outcome);
      return;
    case 'gate failed':
    case 'crashed':
    case 'timed out':
      fail(state, task, judged(step, attempt), outcome, step.rule.kind === 'land' && task.moved === 'with its needs');
      return;
    case 'blocked':
      if (step.rule.role === 'triage') applyTriage(state, task, undefined);
      else park(state, task, step, outcome.reason, wantedBy(attempt, outcome));
      return;
    case 'queued':
      task.behind = outcome.behind;
      return;
    case 'sent back': {
      const author = sendBack(task, step, outcome);
      if (author) fail(state, task, author, { kind: 'gate failed', reason: outcome.reason }, task.moved !== undefined);
      return;
    }
    case 'no base':
      task.refusedLayers = attempt.on;
      task.stale = true;
      moveTo(step, { status: 'pending', next: outcome.unjudged ? onlyJudge(attempt) : asBefore(attempt) });
      return;
    case 'environment':
      if (isInference(task)) park(state, task, step, outcome.reason);
      else state.halt ??= { kind: 'environment', reason: outcome.reason, fix: outcome.fix };
      return;
    case 'usage limit':
      rest(state, step, attempt, outcome);
      return;
    case 'transient':
      backOff(state, step, outcome.reason);
      return;
    case 'interrupted':
      if (outcome.unjudged) moveTo(step, { status: 'pending', next: onlyJudge(attempt) });
      if (++step.setbacks.interrupted < MOST_INTERRUPTIONS) return;
      state.halt ??= { kind: 'environment', reason: `${attempt.step} keeps being interrupted: ${outcome.reason}` };
      return;
    default:
      outcome satisfies never;
  }
}

function onlyJudge({ id, judges, byHand }: Attempt): NextAttempt {
  return byHand ? { kind: 'judge by hand', after: id } : { kind: 'judge', of: judges ?? id, after: id };
}

/** Repeats what this attempt was to do, since it ended before it did anything. */
function asBefore({ judges, byHand, continues: after }: Attempt): NextAttempt {
  if (judges !== undefined) return { kind: 'judge', of: judges, after: after ?? judges };
  return { kind: byHand ? 'judge by hand' : 'work', after };
}

function wantedBy({ agent }: Attempt, { reason, fault, wants }: Outcome & { kind: 'blocked' }): Wanted | undefined {
  if (wants) return { kind: wants };
  return agent && !fault ? { kind: 'answer', question: reason } : undefined;
}

export function addSpending(total: Spending, { usage, ms }: Pick<AttemptEnd, 'usage' | 'ms'>): void {
  total.ms += ms;
  if (!usage) return;
  total.usd += usage.usd;
  total.tokens += usage.tokens;
  if (usage.estimated) total.estimated = true;
}

function judged(step: StepState, attempt: Attempt): StepState {
  step.judged++;
  for (const entry of step.history) entry.judged ||= entry.id === attempt.id;
  moveTo(step, { status: 'pending', next: { kind: 'work' } });
  step.setbacks = noSetbacks();
  if (step.rule.retry === 'fresh') step.session = undefined;
  return step;
}

function pass(state: RunState, task: Task, step: StepState, outcome: Outcome & { kind: 'passed' }): void {
  if (step.rule.role === 'triage') {
    applyTriage(state, task, outcome.output);
    return;
  }
  if (isInference(task)) takeInferredNeeds(state, outcome.output);
  if (writesCode(step.rule)) task.moved = undefined;
  if (outcome.unchecked) noteUnchecked(task, step);
  const repaired = servedBy(task, step.rule.id);
  if (repaired && repaired.rule.kind !== 'land') forgetRemarks(task, ['no code', 'deferred task']);
  reset(step);
  step.output = outcome.output;
  step.remarks = outcome.remarks ?? [];
  const { changedCode } = step;
  step.changedCode = undefined;
  if (!repaired) {
    // A step that follows the review must not slip code past it.
    if (changedCode) for (const review of passedReviews(task)) reset(review);
    // A stored run may hold a pass of a repair that no step was waiting for. A repair stays pending, ready for the next
    // failure.
    if (step.rule.role === 'main') moveTo(step, { status: 'passed' });
    finishIfComplete(state, task);
    return;
  }
  repaired.awaits = undefined;
  if (repaired.rule.kind === 'ask') repaired.sameCode = !changedCode;
  // A landing can fail on the reviewer's own notes, and another review would only write more of them.
  const onlyPaperwork =
    repaired.rule.kind === 'land' && !repaired.repairBy && !changedCode && !repaired.merge?.files.length;
  if (!onlyPaperwork) reopenReviews(task);
}

/** A repair may have made these remarks untrue. Its own gate makes them again if they still hold. */
function forgetRemarks({ steps }: Task, kinds: Remark['kind'][]): void {
  for (const step of steps.values()) step.remarks = step.remarks.filter(({ kind }) => !kinds.includes(kind));
}

/** `afterMove`: the work has been put on other code since it was written, and may be failing for that alone. */
function fail(
  state: RunState,
  task: Task,
  step: StepState,
  outcome: Outcome & { reason: string },
  afterMove: boolean,
): void {
  if (step.rule.role === 'triage') {
    applyTriage(state, task, undefined);
    return;
  }
  const gate = outcome.kind === 'gate failed' ? outcome : undefined;
  const merge = gate?.merge;
  const correction = gate?.unfinished ? correctionBefore(task, step.rule.id) : undefined;
  step.failure = outcome.reason;
  // After a crash there is nothing to repair, only something to try again.
  step.evidence = gate ? { forRepair: gate.forRepair, afterRepair: gate.afterRepair } : { forRepair: '' };
  step.repairBy = correction && 'repair' in correction ? correction.repair : undefined;
  step.merge = merge;
  // A conflict is no fault of the work: each one follows another story's landing.
  const isFree = step.rule.repair && merge?.files.length && step.judged <= MOST_FREE_CONFLICTS;
  if (!isFree && !afterMove) step.used++;
  task.moved = undefined;
  if (step.used < step.rule.attempts) {
    step.awaits = repairOf(step);
    return;
  }
  const triage = [...task.steps.values()].find((each) => each.rule.role === 'triage');
  if (triage && !task.triaged) {
    task.triaged = true;
    step.awaits = triage.rule.id;
    return;
  }
  park(state, task, step, outcome.reason);
}

function rest(
  state: RunState,
  step: StepState,
  attempt: Attempt,
  { resetsAt, modelOnly }: Outcome & { kind: 'usage limit' },
): void {
  if (!attempt.agent) return;
  // If the reported reset time has passed and the limit still holds, the waits grow, so that this is no tight loop.
  const soonest = state.at + Math.min(SECOND * 2 ** step.setbacks.limit++, REST_WITHOUT_RESET_MS);
  const until = resetsAt === undefined ? state.at + REST_WITHOUT_RESET_MS : Math.max(resetsAt + SECOND, soonest);
  state.resting.set(limitedName(attempt.agent, modelOnly), until);
}

function backOff(state: RunState, step: StepState, reason: string): void {
  const wait = BACKOFF_MS[step.setbacks.transient++];
  if (wait !== undefined) moveTo(step, { status: 'pending', next: nextAttemptOf(step), notBefore: state.at + wait });
  else
    state.halt ??= { kind: 'environment', reason: `The same step failed ${step.setbacks.transient} times: ${reason}` };
}
