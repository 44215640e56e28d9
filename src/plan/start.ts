import { groupBy } from '../text/group-by.ts';
import { isDoneOrUnderWay } from '../tracker/status.ts';
import type { Story } from '../tracker/tracker.ts';
import type { DeclaredOf } from './declared.ts';
import { planNeeds, withPrerequisites } from './needs.ts';
import { isOpen, isRunnable } from './runnable.ts';

/** BMAD's own order of urgency. */
const URGENCY = ['in-progress', 'review', 'ready-for-dev', 'backlog'];

/**
 * What an empty selection means: the first epic with stories to run, or a later one in which work has begun.
 * An epic's own line is no evidence, since BMAD moves it as soon as one story is written.
 */
export function activeEpic(stories: Story[]): Story[] {
  const epics = [...groupBy(stories, ({ epic }) => epic).values()];
  const unfinished = epics.filter((members) => members.some(isRunnable));
  // With only stuck stories left, their epics are chosen so that the plan says why they are stuck.
  return (
    unfinished.findLast((members) => members.some(isDoneOrUnderWay)) ??
    unfinished[0] ??
    epics.filter((members) => members.some(isOpen)).flat()
  );
}

/** The most urgent of the stories that a run of the active epic would start with. */
export function nextStory(board: ReadonlyMap<string, Story>, declaredOf: DeclaredOf): Story[] {
  const stories = withPrerequisites(activeEpic([...board.values()]), board, declaredOf);
  const needs = planNeeds(stories, declaredOf);
  const canStart = ({ key }: Story): boolean => !needs.get(key)?.some((need) => isOpen(board.get(need) as Story));
  const byUrgency = URGENCY.flatMap((status) =>
    stories.filter((story) => story.status === status && isRunnable(story)),
  );
  const next = byUrgency.find(canStart) ?? byUrgency[0];
  return next ? [next] : [];
}
