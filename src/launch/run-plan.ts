import { agentName, agentsFor, type Routing } from '../core/routes.ts';
import type { RunPlan, StepRule } from '../core/run-plan.ts';
import { passedByStatus } from '../loop/entry.ts';
import { flowsOf } from '../loop/flows.ts';
import type { Plan, PlannedStory } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import type { ShowOptions } from '../plan/show-parts.ts';
import type { Project } from './project.ts';
import { tasksOf } from './tasks.ts';

/** What the scheduler is given, apart from what depends on the repository. */
export function draftRunPlan(project: Project, plan: Plan | undefined): Omit<RunPlan, 'id'> {
  const { loop, config, jobs, flagRoutes, defaultAgent } = project;
  const flows = flowsOf(loop, project.skipped);
  return {
    title: plan ? titleOf(plan) : loop.name,
    flows,
    tasks: tasksOf(loop, flows, plan && withEntryStatuses(project, plan)),
    settings: { jobs, ahead: config.ahead, flagRoutes, budget: config.budget },
    routes: config.routes,
    defaultAgent,
    storyBudget: config.storyBudget,
  };
}

function titleOf({ epics, stories }: Plan): string {
  const active = new Set(stories.filter(isRunnable).map(({ epic }) => epic));
  const [epic, ...others] = epics.filter(({ id }) => active.has(id));
  if (!epic) return 'Sprint';
  if (others.length > 0) return `Epics ${epic.id} to ${others.at(-1)?.id}`;
  return epic.title === `Epic ${epic.id}` ? epic.title : `Epic ${epic.id}: ${epic.title}`;
}

export function withEntryStatuses(project: Pick<Project, 'tracker' | 'dir'>, plan: Plan): Plan {
  const entryStatus = entryStatuses(project);
  return { ...plan, stories: plan.stories.map((story) => ({ ...story, status: entryStatus(story) })) };
}

/** A story that is said to be ready and has no file is still to be created. */
function entryStatuses({ tracker, dir }: Pick<Project, 'tracker' | 'dir'>): (story: PlannedStory) => string {
  let files: Map<string, string> | undefined;
  return ({ key, status }) => {
    if (status !== 'ready-for-dev' && status !== 'in-progress') return status;
    files ??= tracker?.storyFiles(dir);
    return files?.has(key) ? status : 'backlog';
  };
}

/** How the plan is to be shown: on how many jobs, and with which agent for each step. */
export function showOptions(project: Project): ShowOptions {
  const { loop, jobs } = project;
  const routing = routingOf(project);
  const rules = routing.plan.flows.story?.filter(({ kind, role }) => kind === 'agent' && role === 'main') ?? [];
  const entryStatus = entryStatuses(project);
  const passedAt = passedByStatus(loop);
  return {
    jobs,
    ahead: project.config.ahead && routing.plan.flows.story?.some(({ vouches }) => vouches),
    agents(story) {
      const passed = passedAt.get(entryStatus(story)) ?? [];
      return rules
        .filter(({ id }) => !passed.includes(id))
        .map((rule) => ({ step: rule.id, agents: agentNames(routing, story, rule) }));
    },
  };
}

export function routingOf({ loop, skipped, config, flagRoutes, defaultAgent }: Project): Routing {
  return { plan: { flows: flowsOf(loop, skipped), routes: config.routes, defaultAgent }, settings: { flagRoutes } };
}

/** The agents of a first attempt, as `--agent` would name them. */
export function agentNames(routing: Routing, task: Parameters<typeof agentsFor>[1], rule: StepRule): string[] {
  return agentsFor(routing, task, rule, 1).map(agentName);
}
