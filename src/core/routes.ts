import type { RunPlan, Settings, StepRule, TaskPlan } from './run-plan.ts';
import type { AgentChoice, Route } from './terms.ts';

export interface Routing {
  plan: Pick<RunPlan, 'routes' | 'defaultAgent' | 'flows'>;
  settings: Pick<Settings, 'flagRoutes'>;
}

type Routed = Pick<TaskPlan, 'key' | 'number' | 'epic' | 'complexity' | 'choice'> &
  Partial<Pick<TaskPlan, 'kind' | 'title'>>;

/** The agents for an attempt, best first. A flag beats a route, and a route beats the step's own `agent`. */
export function agentsFor({ plan, settings }: Routing, task: Routed, rule: StepRule, attempt: number): AgentChoice[] {
  const fits = (each: Route): boolean => matches(each, task, rule, attempt);
  const route = settings.flagRoutes.find(fits) ?? plan.routes.find(fits);
  const routed = route?.use ?? rule.agent ?? [{ name: plan.defaultAgent }];
  if (!task.choice) return routed;
  const { name, model, effort, modelFor } = task.choice;
  const agents = name === undefined ? routed : [routed.find((use) => use.name === name) ?? { name }];
  // An effort, like a model's name, may mean nothing to a fallback.
  return agents.map((use, index) => ({
    ...use,
    ...(modelFor?.includes(use.name) && { model }),
    ...(effort !== undefined && index === 0 && { effort }),
  }));
}

function matches(route: Route, task: Routed, step: StepRule, attempt: number): boolean {
  return (
    allows(route.step, step.id, step.routedAs) &&
    allows(route.story, task.key, task.kind === 'call' ? task.title : task.number) &&
    allows(route.epic, task.epic) &&
    allows(route.complexity, task.complexity) &&
    attempt >= (route.attempt?.from ?? 1) &&
    attempt <= (route.attempt?.to ?? Number.POSITIVE_INFINITY)
  );
}

function allows(wanted: readonly (string | undefined)[] | undefined, value?: string, alias?: string): boolean {
  return wanted === undefined || wanted.includes(value) || wanted.includes(alias);
}

/** Every agent that the user's flags, routes and steps can send work to. */
export function namedAgents(routing: Routing & { plan: Pick<RunPlan, 'tasks'> }): string[] {
  const { plan, settings } = routing;
  const firstAttempts = new Set([1, ...[...settings.flagRoutes, ...plan.routes].flatMap(boundaries)]);
  const names = new Set<string>();
  for (const task of plan.tasks) {
    for (const rule of plan.flows[task.flow] ?? []) {
      if (rule.kind !== 'agent' || task.passed?.[rule.id]) continue;
      for (const attempt of firstAttempts)
        for (const use of agentsFor(routing, task, rule, attempt)) names.add(use.name);
    }
  }
  return [...names];
}

function boundaries({ attempt }: Route): number[] {
  return attempt ? [attempt.from, (attempt.to ?? 0) + 1] : [];
}

/** What has reached a usage limit, as `--agent` would name it: the whole agent, or only the model that was chosen. */
export function limitedName({ name, model = 'default' }: AgentChoice, modelOnly = false): string {
  return modelOnly ? `${name}:${model}` : name;
}

/** An agent with its model, as `--agent` would name it. */
export function agentName({ name, model }: AgentChoice): string {
  return model ? `${name}:${model}` : name;
}
