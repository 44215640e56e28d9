import { reachable } from '../core/graph.ts';
import type { StepRule, TaskPlan } from '../core/run-plan.ts';
import { passedByStatus } from '../loop/entry.ts';
import { gateHas, type Loop, type Stage } from '../loop/loop.ts';
import type { Plan, PlannedEpic, PlannedStory } from '../plan/plan.ts';
import { isOpen, isRunnable } from '../plan/runnable.ts';
import { groupBy } from '../text/group-by.ts';
import { shellWord } from '../text/plain.ts';
import { MEND_TASK } from '../verify/mend.ts';

type Flows = Record<string, StepRule[]>;

/** The tasks of a run, in the order of their stages. */
export function tasksOf(loop: Loop, flows: Flows, plan: Plan | undefined): TaskPlan[] {
  const tasks = unlinkedTasks(loop, flows, plan);
  linkStages(loop, tasks);
  if (!flows.mend) return tasks;
  return [MEND_TASK, ...tasks.map((task) => ({ ...task, needs: [...task.needs, MEND_TASK.key] }))];
}

/** For a run with `--mend` whose checks turn out to pass. */
export function withoutMending(tasks: TaskPlan[]): TaskPlan[] {
  const others = tasks.filter(({ key }) => key !== MEND_TASK.key);
  return others.map((task) => ({ ...task, needs: task.needs.filter((need) => need !== MEND_TASK.key) }));
}

/** Without their needs on the tasks of other stages. */
export function unlinkedTasks(loop: Loop, flows: Flows, plan: Plan | undefined): TaskPlan[] {
  const open = flows.story ? (plan?.stories.filter(isOpen) ?? []) : [];
  const keys = new Set(open.map(({ key }) => key));
  const needed = new Set(open.filter(isRunnable).flatMap(({ needs }) => needs));
  const passed = passedByStatus(loop);
  const stories = open.map((story) => storyTask(story, passed.get(story.status) ?? [], keys, needed.has(story.key)));
  const active = new Set(stories.filter(({ skip }) => skip === undefined).map(({ epic }) => epic));
  // With no story to run, the steps before and after the stories are not run either.
  if (flows.story && active.size === 0) return stories;
  const epics = plan?.epics.filter(({ id }) => !flows.story || active.has(id)) ?? [];
  const alone = Object.keys(flows).filter((stage) => stage !== 'mend').length === 1;
  return [
    ...(flows['run-start'] ? [runTask('run-start', alone ? 'run' : 'run-start', loop)] : []),
    ...(flows['epic-start'] ? epics.map((epic) => epicTask('epic-start', epic)) : []),
    ...stories,
    ...(flows['epic-end']
      ? epics.filter((epic) => endsWithWork(loop, flows, epic)).map((epic) => epicTask('epic-end', epic))
      : []),
    ...(flows['run-end'] ? [runTask('run-end', 'run-end', loop)] : []),
  ];
}

function storyTask(story: PlannedStory, passed: string[], open: Set<string>, isNeeded: boolean): TaskPlan {
  const { key, title, number, epic, complexity, hold } = story;
  const place = hold?.file === undefined ? '' : `${hold.file}:${hold.line}: `;
  const unknown =
    hold || isRunnable(story) ? undefined : `Its status "${story.status}" is not one that storyloop knows.`;
  // Passing over it would let the stories that need it start without it.
  const holdsOthers =
    unknown !== undefined && isNeeded ? { reason: unknown, fix: `storyloop skip ${shellWord(key)}` } : undefined;
  return {
    key,
    kind: 'story',
    title,
    flow: 'story',
    needs: story.needs.filter((need) => open.has(need)),
    number,
    epic,
    complexity,
    passed: Object.fromEntries(passed.map((id) => [id, {}])),
    hold: hold ? { reason: place + hold.message, fix: hold.fix } : holdsOthers,
    skip: holdsOthers ? undefined : unknown,
  };
}

/** A retrospective that is certain not to run is not worth a line in the run. */
function endsWithWork(loop: Loop, flows: Flows, epic: PlannedEpic): boolean {
  const work = loop.steps.filter((step) => step.kind !== 'land' && flows['epic-end']?.some(({ id }) => id === step.id));
  const onlyRetrospective = work.every((step) => gateHas(step, 'isRetrospective'));
  return !onlyRetrospective || (epic.finishes && epic.retrospective?.open === true);
}

function epicTask(flow: Stage, { id, title, retrospective }: PlannedEpic): TaskPlan {
  const isEnd = flow === 'epic-end';
  const key = isEnd ? (retrospective?.key ?? `epic-${id}-end`) : `epic-${id}-start`;
  return { key, kind: 'epic', title: `${isEnd ? 'After' : 'Before'} epic ${id}: ${title}`, flow, needs: [], epic: id };
}

function runTask(flow: Stage, key: string, loop: Loop): TaskPlan {
  return { key, kind: 'run', title: loop.name, flow, needs: [] };
}

/** A need on a step of another stage is a need on that stage's tasks: those of the same epic, where both have one. */
function linkStages(loop: Loop, tasks: TaskPlan[]): void {
  const byId = new Map(loop.steps.map((step) => [step.id, step]));
  for (const stage of new Set(tasks.map(({ flow }) => flow))) {
    const own = loop.steps.filter((step) => step.stage === stage);
    const before = own.flatMap(({ id }) => [...reachable(id, (each) => byId.get(each)?.needs ?? [])]);
    const stages = new Set<string | undefined>(before.map((id) => byId.get(id)?.stage));
    const needed = tasks.filter(({ flow }) => flow !== stage && stages.has(flow));
    const byEpic = groupBy(needed, ({ epic }) => epic);
    for (const task of tasks.filter(({ flow }) => flow === stage)) {
      const own = task.epic ? [undefined, task.epic].flatMap((epic) => byEpic.get(epic) ?? []) : needed;
      task.needs.push(...own.map(({ key }) => key));
    }
  }
}
