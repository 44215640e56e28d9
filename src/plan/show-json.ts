import { forecast } from './critical-path.ts';
import type { Plan } from './plan.ts';
import { isRunnable } from './runnable.ts';
import type { ShowOptions } from './show-parts.ts';

/** The document of `plan --json`, to be stringified. */
export function planJson(plan: Plan, { jobs, ahead = false, agents }: ShowOptions): object {
  const { criticalPath, speedUp } = forecast(plan, jobs);
  return {
    stories: plan.stories.map((story) => {
      const { key, epic, status, needs, title, source, complexity } = story;
      const runs = isRunnable(story);
      return { key, epic, status, needs, title, source, complexity, runs, agents: runs ? agents(story) : [] };
    }),
    epics: plan.epics.map(({ id, title, finishes }) => ({ id, title, finishes })),
    jobs,
    ahead: ahead && jobs > 1,
    infers: plan.toInfer !== undefined,
    criticalPath,
    speedUp: Number(speedUp.toFixed(2)),
    notices: plan.notices,
  };
}
