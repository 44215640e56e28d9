import { openBoard } from './board/tracker.ts';
import { openSpecFolder } from './spec-folder/tracker.ts';
import type { Layout, Tracker } from './tracker.ts';

const TRACKERS: Record<string, (layout: Layout) => Tracker> = {
  board: openBoard,
  'spec-folder': openSpecFolder,
};

export function openTracker(layout: Layout): Tracker {
  const open = TRACKERS[layout.tracker];
  if (!open) throw new Error(`No tracker is named "${layout.tracker}".`);
  return open(layout);
}
