import type { Config } from '../config/config.ts';
import { INFER } from '../core/inferred-needs.ts';
import { agentsFor } from '../core/routes.ts';
import type { RunPlan, TaskPlan } from '../core/run-plan.ts';
import { inferredNeedsFile } from '../journal/paths.ts';
import { loadEngineStep } from '../loop/engine-steps.ts';
import { ruleOf } from '../loop/flows.ts';
import type { Step } from '../loop/loop.ts';
import { INFERENCE_SCHEMA, needsByOrder } from '../plan/inference.ts';
import type { Plan } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import type { Project } from './project.ts';
import { routingOf } from './run-plan.ts';

/** Puts the task that infers needs beside the first story. The stories that follow the board's order wait for it. */
export function withInference(
  runPlan: Omit<RunPlan, 'id'>,
  project: Project,
  plan: Plan | undefined,
): Omit<RunPlan, 'id'> {
  if (!plan?.toInfer) return runPlan;
  const { flows, tasks } = runPlan;
  const planned = new Map(plan.stories.filter(isRunnable).map((story) => [story.key, story]));
  const waiting = tasks.map((task): TaskPlan => {
    const story = planned.get(task.key);
    if (story?.source.kind !== 'order') return task;
    const byOrder = needsByOrder(story).filter((need) => task.needs.includes(need));
    return { ...task, byOrder, needs: byOrder.length > 0 ? [...task.needs, INFER] : task.needs };
  });
  // Routes may send every step of the loop to one agent, and then the default one need not even be installed.
  const [first, firstRule] = [
    tasks.find(({ key }) => planned.has(key)),
    flows.story?.find(({ kind }) => kind === 'agent'),
  ];
  const agent = first && firstRule && agentsFor(routingOf(project), first, firstRule, 1);
  return {
    ...runPlan,
    flows: { ...flows, [INFER]: [{ ...ruleOf(inferStep(), 'main'), agent }] },
    tasks: [{ key: INFER, kind: 'run', title: 'Work out what each story needs', flow: INFER, needs: [] }, ...waiting],
  };
}

export function inferStep(): Step {
  return { ...loadEngineStep(INFER), output: INFERENCE_SCHEMA };
}

/** Where inferred needs are remembered, if this project's run may infer them. With one job they would gain nothing. */
export function inferenceFile({
  dir,
  config,
  jobs,
  loop,
}: Pick<Project, 'dir' | 'jobs' | 'loop'> & { config: Pick<Config, 'infer'> }): string | undefined {
  const suitsLoop =
    loop.steps.some(({ stage, kind }) => stage === 'story' && kind === 'agent') &&
    !loop.steps.some(({ id }) => id === INFER);
  return config.infer && jobs > 1 && suitsLoop ? inferredNeedsFile(dir) : undefined;
}
