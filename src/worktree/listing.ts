import { join } from 'node:path';
import type { Listing } from '../core/run-plan.ts';
import { unlessDamaged } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import type { Sprint, Tracker } from '../tracker/tracker.ts';
import type { Workspace } from './workspace.ts';
import type { Leased } from './worktree.ts';

// A story that the user adds during a run may be on their board and in no commit. Its one line then travels with the
// story, and lands with it. The rest of their edit stays uncommitted.

/** Undefined unless the story's line is all that the board says of it. `board` is the text that `sprint` was read from. */
export function listingOf(board: string, { stories, epics }: Sprint, key: string): Listing | undefined {
  const at = stories.findIndex((story) => story.key === key);
  const story = stories[at];
  const [, indent, pair] =
    /^(\s*)(\S.*?:\s+backlog)\s*(?:#.*)?$/.exec(board.split(/\r?\n/)[(story?.line ?? 0) - 1] ?? '') ?? [];
  if (!story || !pair?.includes(key)) return undefined;
  const earlier = stories
    .slice(Math.max(0, at - 20), at)
    .map((each) => each.key)
    .reverse();
  const epicKey = epics.find(({ id }) => id === story.epic)?.key;
  const opensEpic = stories[at - 1]?.epic !== story.epic && epicKey !== undefined;
  return { line: indent + pair, after: [...(opensEpic ? [epicKey] : []), ...earlier] };
}

/** Puts the story's line on the board in `dir`, below the nearest one that is above it on the user's. Returns whether it is there. */
export function ensureListed(
  tracker: Tracker | undefined,
  dir: string,
  key: string,
  listing: Listing | undefined,
): boolean {
  const isListed = (): boolean => unlessDamaged(() => tracker?.statusOf(dir, key)) !== undefined;
  const file = join(dir, tracker?.layout.board ?? '');
  const before = listing && !isListed() ? readIfPresent(file) : undefined;
  if (!before || !listing) return isListed();
  const lines = before.toString().split(/(?<=\n)/);
  const startsWithKey = (line: string, other: string): boolean => line.replace(/["'\s]/g, '').startsWith(`${other}:`);
  const at = listing.after
    .map((other) => lines.findIndex((line) => startsWithKey(line, other)))
    .find((index) => index >= 0);
  const above = lines[at ?? -1];
  if (at === undefined || above === undefined) return false;
  const end = before.includes('\r\n') ? '\r\n' : '\n';
  writeWhole(file, lines.toSpliced(at, 1, above.endsWith('\n') ? above : above + end, listing.line + end).join(''));
  if (isListed()) return true;
  writeWhole(file, before);
  return false;
}

/** The same for the story that has this worktree, if it was added during the run. */
export function listOwnStory(
  { tracker, listings }: Pick<Workspace, 'tracker' | 'listings'>,
  { record, projectDir }: Leased,
  dir = projectDir,
): boolean {
  const own = listings.get(record.lease.name);
  return own !== undefined && ensureListed(tracker, dir, own.key, own.listing);
}
