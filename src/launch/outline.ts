import type { StepRule, TaskPlan } from '../core/run-plan.ts';
import { ancestorsOf } from '../loop/ancestors.ts';
import { directNeeds } from '../loop/flows.ts';
import { STAGES } from '../loop/graph.ts';
import { gateHas, type Loop, type Stage, type Step } from '../loop/loop.ts';
import type { Plan } from '../plan/plan.ts';
import type { OutlinedStep } from '../plan/show-steps.ts';
import type { Project } from './project.ts';
import { agentNames, routingOf } from './run-plan.ts';
import { unlinkedTasks } from './tasks.ts';

/** The steps that will run, stage by stage. Landings are left out, as each stage has one. */
export function outlineSteps(project: Project, plan: Plan | undefined): OutlinedStep[] {
  const { loop, skipped } = project;
  const routing = routingOf(project);
  const { flows } = routing.plan;
  const tasks = unlinkedTasks(loop, flows, plan);
  const landings = loop.steps.filter(({ kind }) => kind === 'land').map(({ id }) => id);
  const outline = (step: Step, rule: StepRule, task: TaskPlan): OutlinedStep => {
    const { id, kind, stage, access, run, when } = step;
    const needs = directNeeds(loop, step, [...skipped, ...landings]);
    const agents = kind === 'agent' && stage !== 'story' ? agentNames(routing, task, rule) : [];
    return { id, kind, stage, needs: withoutImplied(needs, loop), agents, access, run, when, repair: rule.repair };
  };
  return STAGES.flatMap((stage: Stage) => {
    const task = tasks.find(({ flow }) => flow === stage);
    return loop.steps.flatMap((step) => {
      const rule = flows[stage]?.find(({ id, role, kind }) => id === step.id && role === 'main' && kind !== 'land');
      return task && rule ? outline(step, rule, task) : [];
    });
  });
}

/** A need on a landing stands for all the steps of its stage, of which the last ones say enough. */
function withoutImplied(needs: string[], { steps }: Loop): string[] {
  const implied = steps.filter(({ id }) => needs.includes(id)).flatMap((step) => ancestorsOf(step, steps));
  return needs.filter((need) => !implied.some(({ id }) => id === need));
}

/** Whether the loop has more to show than its stories and their retrospective. */
export function goesBeyondStories({ loop }: Project, steps: OutlinedStep[]): boolean {
  const isRetrospective = (id: string): boolean =>
    loop.steps.some((step) => step.id === id && gateHas(step, 'isRetrospective'));
  return steps.some(({ id, stage }) => stage !== 'story' && !isRetrospective(id));
}
