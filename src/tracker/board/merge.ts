import { unlessDamaged } from '../../problem.ts';
import type { Versions } from '../../text/versions.ts';
import { isClosed, knownStatus, normaliseStatus } from '../status.ts';
import type { Finished, Story } from '../tracker.ts';
import { carryActionItems } from './action-items.ts';
import { reopenStory, withStatuses } from './edit.ts';
import { type Listings, readBoard, readListings, statusOfListing } from './read.ts';

// Git never merges the board. These take what is wanted from an agent's copy and apply it to the current one.

export function carryBoard(file: string, { base, changed, onto }: Versions): Buffer | undefined {
  if (!onto) return base ? undefined : changed;
  if (!changed) return onto;
  const before = listingsIfReadable(base, file);
  const statuses = new Map<string, string>();
  for (const [key, listed] of listingsIfReadable(changed, file)) {
    const status = statusOfListing(listed);
    const isOneWord = status !== '' && status === normaliseStatus(listed[0].status);
    if (isOneWord && status !== statusOfListing(before.get(key) ?? [])) statuses.set(key, status);
  }
  return carryActionItems(base, changed, withStatuses(onto, file, withoutOverruling(file, before, onto, statuses)));
}

/**
 * Keeps the user's status where they have blocked or dropped a story meanwhile. An epic that they added to stays
 * open.
 */
function withoutOverruling(
  file: string,
  before: Listings,
  onto: Buffer,
  statuses: Map<string, string>,
): Map<string, string> {
  if (statuses.size === 0) return statuses;
  const { stories, epics } = readBoard(onto, file);
  const kept = new Map(statuses);
  for (const { key, status } of stories)
    if (!knownStatus(status) && status !== statusOfListing(before.get(key) ?? [])) kept.delete(key);
  const isAdded = (story: Story): boolean =>
    !before.has(story.key) && !isClosed(story) && kept.get(story.key) !== 'done';
  for (const { id, key = '' } of epics)
    if (kept.get(key) === 'done' && stories.some((story) => story.epic === id && isAdded(story)))
      kept.set(key, 'in-progress');
  return kept;
}

export function finishBoard(file: string, versions: Versions, finished: Finished | undefined): Buffer | undefined {
  const { base, changed, onto } = versions;
  if (!onto || !finished) return onto;
  if ('undone' in finished) return reopenStory(onto, file, finished.undone);
  const { stories, epics } = readBoard(onto, file);
  const story = 'story' in finished ? stories.find(({ key }) => key === finished.story) : undefined;
  const epic = epics.find(({ id }) => id === ('story' in finished ? story?.epic : finished.retrospectiveOf));
  if (!epic) return onto;
  const statuses = new Map<string, string>();
  const own = story ?? epic.retrospective;
  if (own) statuses.set(own.key, 'done');
  const isComplete = stories.every((other) => other.epic !== epic.id || other === story || isClosed(other));
  // An epic that only heads its stories has no status to change.
  if (epic.key && epic.status && (story || isComplete)) statuses.set(epic.key, isComplete ? 'done' : 'in-progress');
  const board = withStatuses(onto, file, statuses);
  return story || !changed ? board : carryActionItems(base, changed, board);
}

/** A copy that an agent has wrecked has no status to give, and must not stop the rest of its work from being kept. */
function listingsIfReadable(bytes: Buffer | undefined, file: string): Listings {
  return (bytes && unlessDamaged(() => readListings(bytes, file))) ?? new Map();
}
