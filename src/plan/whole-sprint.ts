import { groupBy } from '../text/group-by.ts';
import { forecast } from './critical-path.ts';
import type { Plan } from './plan.ts';
import { isRunnable } from './runnable.ts';

/** A smaller speed-up than this is not worth telling the user about. */
const MUCH_FASTER = 1.25;

/** What a bare `run` says of the epics that it leaves for later. */
export function laterEpicsText({ later, wholeSprint }: Plan, jobs: number): string[] {
  if (!later) return [];
  const offer = `Later epics have ${later} more. To select those too: storyloop run all`;
  if (!wholeSprint || jobs === 1) return [offer];
  const stories = wholeSprint.stories.filter(isRunnable);
  const rounds = (some: typeof stories): number => some.length / forecast({ stories: some }, jobs).speedUp;
  const byEpic = [...groupBy(stories, ({ epic }) => epic).values()].reduce((sum, some) => sum + rounds(some), 0);
  const gain = byEpic / rounds(stories);
  if (gain >= MUCH_FASTER)
    return [
      offer,
      `That is about ${gain.toFixed(1)}x as fast as one epic at a time, as stories of several epics run side by side.`,
    ];
  return wholeSprint.wouldInfer
    ? [offer, 'That is usually much faster than one epic at a time, as stories of several epics can run side by side.']
    : [offer];
}
