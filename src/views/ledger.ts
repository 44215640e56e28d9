import { attemptSpending, type Moment } from '../core/budget.ts';
import { addSpending } from '../core/outcomes.ts';
import { agentName } from '../core/routes.ts';
import { isScript } from '../core/scripts.ts';
import type { Attempt, RunState, Spending } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';

export interface Cost extends Spending {
  /** An agent has worked and reported no dollars, so the true cost is not known, and is more than `usd`. */
  unknown?: boolean;
}

export interface Total extends Cost {
  attempts: number;
  failed: number;
}

/** What the attempts have taken, with those that are running. Time is added up, also where they ran side by side. */
export interface Ledger {
  total: Total;
  byAgent: (Total & { name: string })[];
  byStep: (Total & { name: string })[];
}

const FAILURES = ['gate failed', 'crashed', 'timed out'];
/** The outcomes that prove that the model has replied. After any other, an attempt may really have cost nothing. */
const AFTER_WORK = ['passed', 'gate failed', 'timed out', 'blocked'];

export function ledgerOf(state: RunState, moment: Moment): Ledger {
  // A script's own attempt spans those of its calls, and would count their time twice.
  const attempts = [...state.attempts.values()].filter((attempt) => !isScript(state, attempt));
  const totalsBy = (nameOf: (attempt: Attempt) => string | undefined): Ledger['byStep'] => {
    const totals = new Map<string, Total>();
    for (const attempt of attempts) {
      const name = nameOf(attempt);
      if (name !== undefined) totals.set(name, add(totals.get(name) ?? noTotal(), attempt, moment));
    }
    return [...totals].map(([name, total]) => ({ name, ...total }));
  };
  return {
    total: attempts.reduce((total, attempt) => add(total, attempt, moment), noTotal()),
    byAgent: totalsBy(({ agent }) => agent && agentName(agent)),
    byStep: totalsBy(({ step }) => step),
  };
}

/** What these attempts have spent, marked if that leaves out one of them. */
export function asCost(spent: Spending, attempts: Attempt[]): Cost {
  return attempts.some(isUnpriced) ? { ...spent, unknown: true } : spent;
}

function isUnpriced({ agent, end, judges, byHand }: Attempt): boolean {
  if (!agent || !end || judges !== undefined || byHand || end.usage?.usd) return false;
  return Boolean(end.usage?.tokens) || (AFTER_WORK.includes(end.outcome.kind) && !('fault' in end.outcome));
}

function noTotal(): Total {
  return { ...noSpending(), attempts: 0, failed: 0 };
}

function add(total: Total, attempt: Attempt, moment: Moment): Total {
  addSpending(total, attemptSpending(attempt, moment));
  total.attempts++;
  if (FAILURES.includes(attempt.end?.outcome.kind ?? '')) total.failed++;
  if (isUnpriced(attempt)) total.unknown = true;
  return total;
}
