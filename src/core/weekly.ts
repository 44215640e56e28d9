import type { Moment } from './budget.ts';
import type { AttemptEnd } from './events.ts';
import { agentsFor } from './routes.ts';
import { type Attempt, attemptOf, type RunState, type Task } from './state.ts';
import { isOver } from './step-state.ts';
import type { WeeklyUsage } from './terms.ts';

// A budget such as 80% leaves the user some of a subscription's week. Stories under way are finished all the same.

type Known = WeeklyUsage & { at: number };

/** Two reports of one week may give its end a little apart. */
const SAME_WEEK_MS = 3_600_000;

export function noteWeekly(state: RunState, attempt: Attempt, { weekly, outcome }: AttemptEnd): void {
  if (!attempt.agent) return;
  const { name } = attempt.agent;
  const known = state.weekly.get(name);
  if (weekly) state.weekly.set(name, latest(known, { ...weekly, at: state.at }, attempt));
  else if (outcome.kind === 'passed' || outcome.kind === 'gate failed') state.weekly.set(name, known);
}

/** By agent, with what running attempts have reported. A week that is over is left out. */
export function weeklyUsages(state: RunState, { live, now }: Moment): Map<string, WeeklyUsage | undefined> {
  const usages = new Map(state.weekly);
  for (const attempt of state.running) {
    const [name, weekly] = [attempt.agent?.name, live.get(attempt.id)?.weekly];
    if (name !== undefined && weekly) usages.set(name, latest(usages.get(name), { ...weekly, at: now }, attempt));
  }
  return new Map([...usages].filter(([, usage]) => (usage?.resetsAt ?? Number.POSITIVE_INFINITY) > now));
}

/**
 * An attempt that was already running when `known` was reported may have the older figure. Within a week usage only
 * rises, so the higher one is taken.
 */
function latest(known: Known | undefined, report: Known, { startedAt }: Attempt): Known {
  if (!known || startedAt > known.at) return report;
  const gap = (report.resetsAt ?? 0) - (known.resetsAt ?? 0);
  const isNewer = Math.abs(gap) < SAME_WEEK_MS ? report.percent >= known.percent : gap > 0;
  return isNewer ? report : known;
}

/** The agents that have reached the run's weekly budget. */
export function agentsAtWeeklyBudget(state: RunState, moment: Moment): string[] {
  const { weekly } = state.settings.budget;
  if (weekly === undefined) return [];
  return [...weeklyUsages(state, moment)].flatMap(([name, usage]) => (usage && usage.percent >= weekly ? name : []));
}

/** The agents in `atBudget` that a story or a call may not use. It may go on with those that it has used already. */
export function closedTo(state: RunState, task: Task, atBudget: string[]): string[] {
  if (task.plan.kind !== 'story' && task.plan.kind !== 'call') return [];
  return atBudget.filter((name) => !task.attempts.some((id) => attemptOf(state, id).agent?.name === name));
}

/** The agent that keeps a task from starting: one of its steps could go only to agents at their budget. */
export function heldByWeeklyBudget(state: RunState, task: Task, atBudget: string[]): string | undefined {
  if (task.attempts.length > 0 || closedTo(state, task, atBudget).length === 0) return undefined;
  return [...task.steps.values()]
    .filter((step) => step.rule.kind === 'agent' && step.rule.role === 'main' && !isOver(step))
    .map(({ rule }) => agentsFor(state, task.plan, rule, 1))
    .find((agents) => agents.every(({ name }) => atBudget.includes(name)))?.[0]?.name;
}
