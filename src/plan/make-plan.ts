import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { titleInKey } from '../bmad/epics-keys.ts';
import { type Epics, readEpics } from '../bmad/epics-read.ts';
import { unlessDamaged } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import type { Sprint, Story, Tracker } from '../tracker/tracker.ts';
import { scoreComplexity } from './complexity.ts';
import type { DeclaredOf } from './declared.ts';
import { declarations } from './declared.ts';
import { checkNeeds, planNeeds, withPrerequisites } from './needs.ts';
import { planNotices } from './notices.ts';
import { PLAN_FILE, type Plan, type PlannedEpic, type PlannedStory } from './plan.ts';
import { readPlanFile } from './plan-file.ts';
import type { InferenceSources } from './plan-inference.ts';
import { planInference } from './plan-inference.ts';
import { isOpen } from './runnable.ts';
import { select } from './selection.ts';
import { broughtAlong, leftOut, passedOver, withoutText } from './selection-notices.ts';
import { nextStory } from './start.ts';

export interface PlanOptions {
  /** Keys that count as done although the board does not say so yet. The plan's stories show them as `done`. */
  finished?: ReadonlySet<string>;
  /** The file of the needs that runs have inferred. Without it, stories that declare none follow the board. */
  inferred?: string;
}

export async function makePlan(
  dir: string,
  tracker: Tracker,
  selection: string[],
  options: PlanOptions = {},
): Promise<Plan> {
  const { layout } = tracker;
  const sprint = tracker.read(dir);
  const all = sprint.stories.map((story) =>
    options.finished?.has(story.key) ? { ...story, status: 'done', dropped: false, hold: undefined } : story,
  );
  const board = new Map(all.map((story) => [story.key, story]));
  const epics = readEpics(dir, layout.epicsFiles, all);
  const entries = existsSync(join(dir, PLAN_FILE)) ? readPlanFile(dir, all).entries : undefined;
  const asDeclared = declarations(all, layout.board, epics, entries);
  const textOf = (story: Story): string => epics.sectionOf.get(story.key)?.text ?? story.description ?? '';

  const named = select({ ...sprint, stories: all }, selection, () => nextStory(board, asDeclared));
  const selected = withPrerequisites(named, board, asDeclared);
  checkNeeds(selected, asDeclared);
  const sources = { dir, tracker, epics, file: options.inferred };
  const { declaredOf, toInfer } = planInference(selected, asDeclared, sources);
  const needs = planNeeds(selected, declaredOf);
  const stories = selected.map((story): PlannedStory => {
    const section = epics.sectionOf.get(story.key);
    const declared = declaredOf(story);
    const otherNeeds = [...declared.needs].flatMap(([key, source]) =>
      source === declared.source ? [] : { key, source },
    );
    return {
      needs: [...(needs.get(story.key) ?? [])],
      ...story,
      title: story.title || section?.title || titleInKey(story),
      source: declared.source,
      ...(otherNeeds.length > 0 && { otherNeeds }),
      complexity: entries?.complexity.get(story.key)?.complexity ?? scoreComplexity(textOf(story)),
      section: section && { file: section.file, line: section.line, endLine: section.endLine, id: section.id },
    };
  });
  const { before, later } = leftOut(all, selected, named, selection);
  const notices = [
    ...passedOver(before, sprint.epics),
    ...broughtAlong(selected, named),
    ...withoutText(
      selected.filter((story) => textOf(story) === ''),
      () => tracker.storyFiles(dir),
      layout,
    ),
    ...planNotices({
      sprint,
      stories,
      selection,
      board: layout.board,
      entries,
      declaredOf,
      textOf,
      selected,
      storyFiles: () => tracker.storyFiles(dir),
      infers: toInfer !== undefined,
    }),
  ];
  const wholeSprint = later ? planWholeSprint(all.filter(isOpen), asDeclared, sources) : undefined;
  const planned = planEpics({ ...sprint, stories: all }, selected, epics);
  return { sprint, stories, epics: planned, later, wholeSprint, toInfer, notices };
}

/** What is wrong in later epics is for their own runs to report. */
function planWholeSprint(open: Story[], asDeclared: DeclaredOf, sources: InferenceSources): Plan['wholeSprint'] {
  return unlessDamaged(() => {
    checkNeeds(open, asDeclared);
    const { declaredOf, toInfer } = planInference(open, asDeclared, sources);
    const needs = planNeeds(open, declaredOf);
    const stories = open.map((story) => ({ needs: [...(needs.get(story.key) ?? [])], ...story }));
    return { stories, wouldInfer: toInfer !== undefined };
  });
}

function planEpics(sprint: Sprint, selected: Story[], { titles }: Epics): PlannedEpic[] {
  const chosen = new Set(selected);
  const members = groupBy(sprint.stories, ({ epic }) => epic);
  const listed = new Map(sprint.epics.map((epic) => [epic.id, epic]));
  return [...new Set(selected.map(({ epic }) => epic))].map((id) => {
    const open = members.get(id)?.filter(isOpen) ?? [];
    const finishes = open.length > 0 && open.every((story) => chosen.has(story));
    return { ...listed.get(id), id, title: titles.get(id) ?? listed.get(id)?.title ?? `Epic ${id}`, finishes };
  });
}
