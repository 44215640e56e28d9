import { isInference } from '../core/inferred-needs.ts';
import { addSpending } from '../core/outcomes.ts';
import { type Attempt, attemptOf, type RunState, ruleOf, type Spending, type Task } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import { formatDuration } from '../text/duration.ts';
import { count, joined, someOf } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import { formatCost } from './format.ts';

// What working side by side has gained, and what it has cost.

/** For the summary. Empty for a run that went one story at a time. */
export function sideBySideLines(state: RunState): string {
  const [saved, extra, ahead] = [timeSaved(state), extraWork(state), builtAhead(state)];
  return joined(
    '\n',
    saved >= 1000 && `Working side by side saved ${formatDuration(saved)} over one at a time.`,
    ahead.length > 0 && oneLine(`Built ahead, on needs that were in review: ${someOf(ahead, 4)}.`),
    extra.attempts > 0 &&
      `Extra work for that: ${joined(', ', count(extra.attempts, 'attempt'), formatDuration(extra.ms), formatCost(extra))}, to infer needs, resolve conflicts and review again.`,
  );
}

/**
 * The time for which work overlapped, less the work that one story at a time would not have needed. It goes by the
 * wall clock, since agents work on while no controller counts the run's time.
 */
export function timeSaved(state: RunState): number {
  let [overlap, busyUntil] = [0, 0];
  for (const attempt of state.attempts.values()) {
    const ms = workingTime(state, attempt);
    overlap += Math.min(ms, Math.max(0, busyUntil - attempt.startedAt));
    if (ms > 0) busyUntil = Math.max(busyUntil, attempt.startedAt + ms);
  }
  const extra = extraAttempts(state).reduce((sum, attempt) => sum + workingTime(state, attempt), 0);
  return Math.max(0, overlap - extra);
}

/** Leaves out time spent waiting for other work: all of a landing or a script, and an attempt after it has freed its job. */
function workingTime(state: RunState, attempt: Attempt): number {
  const { startedAt, end, jobFreedAt = end?.at ?? 0 } = attempt;
  if (!end || !['agent', 'command'].includes(ruleOf(state, attempt).kind)) return 0;
  return Math.max(0, Math.min(end.ms - attempt.waitedMs, jobFreedAt - startedAt));
}

export function extraWork(state: RunState): Spending & { attempts: number } {
  const attempts = extraAttempts(state);
  const total = { ...noSpending(), attempts: attempts.length };
  for (const { end } of attempts) if (end) addSpending(total, end);
  return total;
}

function extraAttempts(state: RunState): Attempt[] {
  return [...state.tasks.values()].flatMap((task) => extraAttemptsOf(state, task)).filter(({ end }) => end);
}

function extraAttemptsOf(state: RunState, task: Task): Attempt[] {
  const attempts = task.attempts.map((id) => attemptOf(state, id));
  if (isInference(task)) return attempts;
  // What others have pushed has to be merged however many stories run at once.
  if (task.plan.pull?.kind === 'merge') return [];
  const resolve = [...task.steps.values()].find(({ rule }) => rule.kind === 'land')?.rule.repair;
  let [isMerging, isReviewed] = [false, false];
  return attempts.filter((attempt) => {
    const { kind, vouches } = ruleOf(state, attempt);
    const outcome = attempt.end?.outcome;
    isMerging ||= outcome !== undefined && 'merge' in outcome && outcome.merge !== undefined;
    // These ended before their agent began, or with its work kept.
    if (kind === 'land' || outcome?.kind === 'no base' || (outcome?.kind === 'sent back' && outcome.by === 'conflict'))
      return false;
    const isExtra =
      outcome?.kind === 'sent back' ||
      attempt.sheds !== undefined ||
      (isMerging && (attempt.step === resolve || (vouches && isReviewed)));
    if (vouches && outcome?.kind !== 'sent back') isReviewed = outcome?.kind === 'passed';
    return isExtra;
  });
}

function builtAhead(state: RunState): string[] {
  return [...state.tasks.values()].flatMap(({ plan, attempts }) => {
    const first = attempts
      .map((id) => attemptOf(state, id))
      .find(({ on, end }) => on && end?.outcome.kind !== 'no base');
    return first?.on ? `${plan.key} on ${first.on.map(({ task }) => task).join(' and ')}` : [];
  });
}
