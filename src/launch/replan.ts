import type { Replan } from '../controller/board/changes.ts';
import type { Definition } from '../journal/definition.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { isOpen } from '../plan/runnable.ts';
import { epicName, select } from '../plan/selection.ts';
import { storyTexts } from '../plan/story-text.ts';
import { unlessDamaged } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import type { Sprint } from '../tracker/tracker.ts';
import { inferenceFile } from './inference.ts';
import { withEntryStatuses } from './run-plan.ts';
import { tasksOf } from './tasks.ts';

/** What a run would consist of if it were planned now: its own stories, and whatever else its selection has come to mean. */
export const replan: Replan = async ({ definition, state, workspace }, tracker, dir, sprint) => {
  const finishing = Object.values(definition.epics).filter(({ finishes }) => finishes);
  const words = (
    state.plan.selection ?? finishing.map(({ id }) => epicName(sprint.epics.find((epic) => epic.id === id) ?? { id }))
  ).filter((word) => selectedBy(sprint, [word]).size > 0);
  const covered = selectedBy(sprint, words);
  const others = sprint.stories.map(({ key }) => key).filter((key) => state.tasks.has(key) && !covered.has(key));
  if (words.length + others.length === 0) return { tasks: [], stories: {}, epics: {}, inOrder: new Set() };
  const { config, loop } = definition;
  const inferred = inferenceFile({ dir: workspace.run.projectDir, config, loop, jobs: state.plan.settings.jobs });
  const plan = await makePlan(dir, { ...tracker, read: () => sprint }, [...words, ...others], { inferred });
  return {
    tasks: tasksOf(definition.loop, state.plan.flows, withEntryStatuses({ tracker, dir }, plan)),
    stories: plannedStories(dir, plan),
    epics: plannedEpics(plan),
    inOrder: new Set(plan.stories.filter(({ source }) => source.kind === 'order').map(({ key }) => key)),
  };
};

/** A word may name what is no longer on the board. `next` has had its one story. */
function selectedBy(sprint: Sprint, words: string[]): Set<string> {
  const stories = words.length > 0 ? unlessDamaged(() => select(sprint, words, () => [])) : [];
  return new Set(stories?.map(({ key }) => key));
}

/** The open stories of a plan, as a run stores them. */
export function plannedStories(dir: string, plan: Plan | undefined): Definition['stories'] {
  const stories = plan?.stories.filter(isOpen) ?? [];
  const texts = storyTexts(dir, stories);
  return Object.fromEntries(
    stories.map(({ key, number, title, status, needs, instructions, checkpoints, section }) => [
      key,
      {
        key,
        number,
        title,
        status,
        text: texts.get(key) ?? '',
        source: section?.file,
        needs,
        instructions,
        checkpoints,
      },
    ]),
  );
}

export function plannedEpics(plan: Plan | undefined): Definition['epics'] {
  const members = groupBy(plan?.sprint.stories ?? [], ({ epic }) => epic);
  return Object.fromEntries(
    (plan?.epics ?? []).map(({ id, title, finishes, retrospective }) => [
      id,
      { id, title, finishes, retrospective, stories: (members.get(id) ?? []).map(({ key }) => key) },
    ]),
  );
}
