import { agentsFor, limitedName } from './routes.ts';
import { type RunState, stepAtWork, stepOf, stepsWith, type Task, taskOf } from './state.ts';
import type { StepIn } from './step-state.ts';
import { isOver } from './step-state.ts';
import type { AgentChoice } from './terms.ts';
import { closedTo } from './weekly.ts';

/** After this many transient errors in a row, a step tries its fallback. */
const ERRORS_BEFORE_FALLBACK = 3;

export function unmetNeeds(state: RunState, task: Task): string[] {
  return task.needs.filter((need) => !taskOf(state, need).end);
}

/** The steps of a task whose turn it is, jobs and agents permitting. */
export function dueSteps(task: Task): StepIn<'pending'>[] {
  const due = new Set<StepIn<'pending'>>();
  // A conflict can come to light before the review, which then waits until the landing's repair has settled it.
  const resolving = [...task.steps.values()].find(({ rule, awaits }) => rule.kind === 'land' && awaits !== undefined);
  for (const main of task.steps.values()) {
    if (main.rule.role !== 'main' || main.status !== 'pending') continue;
    if (resolving ? main !== resolving : !main.rule.needs.every((need) => isOver(stepOf(task, need)))) continue;
    const step = stepAtWork(task, main);
    if (step.status === 'pending') due.add(step);
  }
  return [...due];
}

/** The task that this one lets land first, for as long as that task is still on its way to landing. */
export function standsBackFor(state: RunState, task: Task): Task | undefined {
  const other = task.behind === undefined ? undefined : taskOf(state, task.behind);
  return other && isUnderWay(state, other) ? other : undefined;
}

export function isUnderWay(state: RunState, task: Task): boolean {
  const needsPerson = task.takenOver || stepsWith(task, 'parked', 'asking').length > 0;
  return !task.end && !needsPerson && task.behind === undefined && unmetNeeds(state, task).length === 0;
}

export type Availability = { agent: AgentChoice | undefined } | { until: number; resting?: string };

/** Who can make a step's next attempt now, or else when to look again. `atBudget` is from `agentsAtWeeklyBudget`. */
export function availability(
  state: RunState,
  task: Task,
  step: StepIn<'pending'>,
  now: number,
  atBudget: string[],
): Availability {
  if (step.notBefore !== undefined && step.notBefore > now) return { until: step.notBefore };
  if (step.rule.kind !== 'agent' || step.next.kind !== 'work') return { agent: undefined };
  const routed = agentsFor(state, task.plan, step.rule, step.judged + 1);
  const chosen =
    step.agent === undefined ? [] : [routed.find(({ name }) => name === step.agent) ?? { name: step.agent }];
  const closed = closedTo(state, task, atBudget);
  const all = [...chosen, ...routed];
  const open = all.filter(({ name }) => !closed.includes(name));
  // A story that is under way is finished, if need be by an agent at its weekly budget.
  const agents = open.length > 0 ? open : all;
  const restOf = (agent: AgentChoice, modelOnly: boolean): number =>
    state.resting.get(limitedName(agent, modelOnly)) ?? 0;
  const restsUntil = (agent: AgentChoice): number => Math.max(restOf(agent, false), restOf(agent, true));
  const awake = agents.filter((agent) => restsUntil(agent) <= now);
  const agent = awake[Math.floor(step.setbacks.transient / ERRORS_BEFORE_FALLBACK) % awake.length];
  if (agent) return { agent };
  const first = agents.reduce((best, each) => (restsUntil(each) < restsUntil(best) ? each : best));
  return { until: restsUntil(first), resting: limitedName(first, restOf(first, true) > restOf(first, false)) };
}
