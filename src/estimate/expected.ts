import { agentName, agentsFor } from '../core/routes.ts';
import type { RunPlan, StepRule, TaskPlan } from '../core/run-plan.ts';
import type { Spending } from '../core/state.ts';
import { noSpending } from '../core/tasks.ts';
import type { Sample } from './history.ts';

/** How far stories differ, as the standard deviation of the logarithm, until a project's own outweigh it. */
const USUAL_SPREAD = { sigma: 0.5, weight: 4 };

export interface Expectations {
  /** What a task is expected to take, by key. */
  byTask: Map<string, Spending>;
  /** The steps that no earlier task has been through. They count as nothing. */
  unmeasured: string[];
  /** The agents that have not done their step here before, and are taken to do as the others did. */
  newAgents: string[];
}

/** Each step that a task has before it is expected to take the mean of what it took before, on the same agent if possible. */
export function expectationsFor(plan: Omit<RunPlan, 'id'>, tasks: TaskPlan[], samples: Sample[]): Expectations {
  const [unmeasured, newAgents] = [new Set<string>(), new Set<string>()];
  const means = new Map<string, Spending>();
  const meanFor = (task: TaskPlan, rule: StepRule): Spending => {
    const [use] = rule.kind === 'agent' ? agentsFor({ plan, settings: plan.settings }, task, rule, 1) : [];
    const agent = use && agentName(use);
    const name = JSON.stringify([task.flow, rule.id, agent]);
    if (!means.has(name)) {
      const all = samples.flatMap(({ flow, steps }) => (flow === task.flow && steps.get(rule.id)) || []);
      const isKnown = all.some((each) => each.agent === agent);
      if (all.length === 0 && rule.kind !== 'land' && rule.kind !== 'ask') unmeasured.add(rule.id);
      if (all.length > 0 && agent && !isKnown) newAgents.add(agent);
      const alike = all.filter((each) => !isKnown || each.agent === agent || each.agent === undefined);
      means.set(name, sumOf(alike, 1 / alike.length));
    }
    return means.get(name) ?? noSpending();
  };
  const ahead = (task: TaskPlan): StepRule[] =>
    (plan.flows[task.flow] ?? []).filter(({ id, role }) => role === 'main' && !task.passed?.[id]);
  const byTask = new Map(tasks.map((task) => [task.key, sumOf(ahead(task).map((rule) => meanFor(task, rule)))]));
  return { byTask, unmeasured: [...unmeasured], newAgents: [...newAgents] };
}

/** The standard deviation of the logarithm of what a story takes. */
export function spreadOf(stories: Sample[]): number {
  const logs = stories.map(({ steps }) => Math.log(Math.max(1, sumOf([...steps.values()]).ms)));
  const mean = logs.reduce((sum, each) => sum + each, 0) / logs.length;
  const squares = logs.reduce((sum, each) => sum + (each - mean) ** 2, 0);
  const { sigma, weight } = USUAL_SPREAD;
  return Math.sqrt((squares + weight * sigma ** 2) / (logs.length - 1 + weight));
}

export function sumOf(items: Spending[], factor = 1): Spending {
  const total = noSpending();
  for (const item of items) {
    for (const cap of ['usd', 'tokens', 'ms'] as const) total[cap] += item[cap] * factor;
    if (item.estimated) total.estimated = true;
  }
  return total;
}
