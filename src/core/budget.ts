import type { Attempt, RunState, Spending, Task } from './state.ts';
import type { Allowance, Budget, Cap, Usage, WeeklyUsage } from './terms.ts';
import { attemptWaited, runWaited } from './tool-calls.ts';

/** What the journal does not hold: the clocks, and what running attempts have used so far. */
export interface Moment {
  now: number;
  elapsed: number;
  live: ReadonlyMap<number, { usage: Usage; weekly?: WeeklyUsage }>;
  /** The running attempts that have no process, each with how long the clock has gone on without it. */
  idle?: ReadonlyMap<number, number>;
}

/** What an attempt has taken, whether it has ended or not. */
export function attemptSpending({ id, end, startedAfter }: Attempt, moment: Moment): { ms: number; usage?: Usage } {
  return end ?? { ms: moment.elapsed - startedAfter - (moment.idle?.get(id) ?? 0), usage: moment.live.get(id)?.usage };
}

export function runSpending(state: RunState, moment: Moment): Spending {
  return { ...withLive(state, moment, state.spent), ms: moment.elapsed };
}

/** Adds to `spent` what the running attempts have used so far. With `task`, only that task's attempts count. */
export function withLive(state: RunState, moment: Moment, spent: Spending, task?: Task): Spending {
  const total = { ...spent };
  for (const attempt of state.running) {
    if (task && attempt.task !== task.plan.key) continue;
    const { ms, usage } = attemptSpending(attempt, moment);
    total.usd += usage?.usd ?? 0;
    total.tokens += usage?.tokens ?? 0;
    total.ms += ms;
    if (usage?.estimated) total.estimated = true;
  }
  return total;
}

/** The cap that the run has reached, if any. With `share`, a cap counts as reached once that share of it is spent. */
export function runCapReached(state: RunState, moment: Moment, share = 1): Cap | undefined {
  const spent = runSpending(state, moment);
  return capReached(state.settings.budget, { ...spent, ms: spent.ms - runWaited(state, moment.elapsed) }, share);
}

export function storyCapReached(state: RunState, task: Task, moment: Moment): Cap | undefined {
  if (task.plan.kind !== 'story' || task.attempts.length === 0) return undefined;
  const spent = withLive(state, moment, task.spentSinceRetry, task);
  for (const attempt of state.running)
    if (attempt.task === task.plan.key) spent.ms -= attemptWaited(state, attempt, moment.elapsed);
  return capReached(state.plan.storyBudget, spent);
}

function capReached(budget: Budget, spent: Spending, share = 1): Cap | undefined {
  return (['usd', 'tokens', 'ms'] as const).find(
    (cap) => spent[cap] >= share * (budget[cap] ?? Number.POSITIVE_INFINITY),
  );
}

export function runBudgetLeft({ settings, spent }: RunState): Allowance {
  return leftOf([settings.budget, spent]);
}

/** What is left of the tightest dollar cap and the tightest token cap on a task. */
export function budgetLeft(state: RunState, task: Task): Allowance {
  const storyBudget = task.plan.kind === 'story' ? state.plan.storyBudget : {};
  return leftOf([state.settings.budget, state.spent], [storyBudget, task.spentSinceRetry]);
}

function leftOf(...accounts: [Budget, Spending][]): Allowance {
  const least = (cap: keyof Allowance): number | undefined => {
    const left = Math.min(...accounts.map(([budget, spent]) => (budget[cap] ?? Number.POSITIVE_INFINITY) - spent[cap]));
    return Number.isFinite(left) ? left : undefined;
  };
  return { usd: least('usd'), tokens: least('tokens') };
}
