import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makePlan } from '../plan/make-plan.ts';
import { PLAN_FILE, type PlannedStory } from '../plan/plan.ts';
import { writeWhole } from '../system/write-file.ts';
import { foreseeLayout } from '../tracker/find-layout.ts';
import { openTracker } from '../tracker/registry.ts';
import type { Addition, SprintSettings, Tracker } from '../tracker/tracker.ts';
import { addStories, readableTracker } from './add-stories.ts';

/** A project's stories, whether it has a board, only epics, or neither. */
export interface Backlog {
  dir: string;
  settings: SprintSettings;
  /** Its board may be yet to be made. */
  tracker: Tracker;
  stories: PlannedStory[];
}

export async function readBacklog(dir: string, settings: SprintSettings): Promise<Backlog> {
  const tracker = openTracker(foreseeLayout(dir, settings));
  const readable = readableTracker(dir, tracker.layout, settings);
  const stories = readable ? (await makePlan(dir, readable, ['all'])).stories : [];
  return { dir, settings, tracker, stories };
}

export interface Extension {
  /** The whole new content of each file, by its path in the project. */
  files: Map<string, Buffer>;
  /** The new stories as a run will read them, in the order of the drafts. */
  stories: PlannedStory[];
}

/** Works out the files with these stories added, and plans from a scratch copy of them, so that a run is sure to take them. */
export async function extendBacklog({ dir, settings, tracker }: Backlog, addition: Addition): Promise<Extension> {
  const { files, keys } = addStories(dir, settings, addition);
  const { board, epicsFiles: oldEpics } = tracker.layout;
  const epicsFiles = [...new Set([...oldEpics, ...files.keys()])].filter((path) => path !== board);
  const scratch = mkdtempSync(join(tmpdir(), 'storyloop-plan-'));
  try {
    for (const path of [board, ...epicsFiles, PLAN_FILE]) {
      if (files.has(path) || existsSync(join(dir, path)))
        writeWhole(join(scratch, path), files.get(path) ?? readFileSync(join(dir, path)));
    }
    const plan = await makePlan(scratch, openTracker({ ...tracker.layout, epicsFiles }), ['all']);
    const byKey = new Map(plan.stories.map((story) => [story.key, story]));
    return { files, stories: keys.flatMap((key) => byKey.get(key) ?? []) };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
