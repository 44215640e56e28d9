import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout } from '../bmad/layout.ts';
import { foreseeLayout } from '../tracker/find-layout.ts';
import { proposeBoard } from '../tracker/propose-board.ts';
import { openTracker, trackerKind } from '../tracker/registry.ts';
import type { Added, Addition, SprintSettings, Tracker } from '../tracker/tracker.ts';
import { checkDrafts } from './order-drafts.ts';

/**
 * The files that change when stories are added to a project's sprint, which need not exist yet. Nothing is written, and
 * every byte that is there is kept, but for the status of a finished epic that gains a story.
 */
export function addStories(dir: string, settings: SprintSettings, { stories, epic }: Addition): Added {
  const layout = foreseeLayout(dir, settings);
  const tracker = readableTracker(dir, layout, settings);
  const drafts = checkDrafts(stories, tracker?.read(dir).stories ?? []);
  const { files, keys } = trackerKind(layout.tracker).add(dir, layout, { stories: drafts, epic }, settings);
  const keyOf = new Map(drafts.map(({ index }, at) => [index, keys[at]]));
  return { files, keys: stories.map((_, index) => keyOf.get(index) ?? '') };
}

/** It reads the board, or else the board that the epics would give. Undefined if the project has neither. */
export function readableTracker(dir: string, layout: Layout, settings: SprintSettings): Tracker | undefined {
  return existsSync(join(dir, layout.board)) ? openTracker(layout) : proposeBoard(dir, settings)?.tracker;
}
