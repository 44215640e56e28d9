import { type RunState, type Spending, stepOf, taskOf } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';

export interface AgentTotal extends Spending {
  agent: string;
  attempts: number;
}

/** What each agent's finished attempts took. */
export function totalsByAgent(state: RunState): AgentTotal[] {
  const totals = new Map<string, AgentTotal>();
  for (const { agent, end } of state.attempts.values()) {
    if (!agent || !end) continue;
    const name = agent.model ? `${agent.name}:${agent.model}` : agent.name;
    const total = totals.get(name) ?? { agent: name, attempts: 0, ...noSpending() };
    total.attempts++;
    total.ms += end.ms;
    total.usd += end.usage?.usd ?? 0;
    total.tokens += end.usage?.tokens ?? 0;
    total.estimated ||= end.usage?.estimated;
    totals.set(name, total);
  }
  return [...totals.values()];
}

/** The time for which attempts overlapped. Landings and scripts are left out: they wait for others while they run. */
export function timeSaved(state: RunState): number {
  let [saved, busyUntil] = [0, 0];
  for (const { task, step, startedAfter, end } of state.attempts.values()) {
    const { kind } = stepOf(taskOf(state, task), step).rule;
    if (!end || kind === 'land' || kind === 'script') continue;
    saved += Math.min(end.ms, Math.max(0, busyUntil - startedAfter));
    busyUntil = Math.max(busyUntil, startedAfter + end.ms);
  }
  return saved;
}
