import { STATUSES, type Story } from '../tracker/tracker.ts';

type StoryStatus = Pick<Story, 'status' | 'dropped' | 'hold'>;

/** Open, in a status that we know, and not held. */
export function isRunnable(story: StoryStatus): boolean {
  return isOpen(story) && story.hold === undefined && (STATUSES as readonly string[]).includes(story.status);
}

export function isFinished({ status, hold }: StoryStatus): boolean {
  return status === 'done' && hold === undefined;
}

/** Somebody has yet to do it, whether or not we can. */
export function isOpen(story: StoryStatus): boolean {
  return story.hold !== undefined || (!isFinished(story) && !story.dropped);
}
