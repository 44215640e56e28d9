import { join } from 'node:path';
import type { Engine, RunFacts } from '../../attempt/engine.ts';
import type { PlannedText } from '../../core/run-plan.ts';
import type { RunState } from '../../core/state.ts';
import { taskOf } from '../../core/state.ts';
import type { Problem } from '../../problem.ts';
import { UserError, unlessDamaged } from '../../problem.ts';
import { readIfPresent } from '../../system/read-file.ts';
import { findLayout } from '../../tracker/find-layout.ts';
import type { Sprint, Tracker } from '../../tracker/tracker.ts';
import { carriesBoard } from '../../worktree/artifact-copies.ts';
import { ensureListed, listingOf } from '../../worktree/listing.ts';
import type { Board, Replan } from './changes.ts';
import type { Replanned } from './needs.ts';
import { sprintAt } from './source.ts';

type Run = RunFacts & Pick<Engine, 'currentTip'>;

/**
 * Reads the board as the run knows it to be: a landed story is done even if undelivered, and a withdrawn one is not.
 * Undefined if the board cannot be read, as in the middle of an edit or a merge.
 */
export function readSprint(state: RunState, tracker: Tracker, dir: string): Sprint | undefined {
  let sprint: Sprint;
  try {
    sprint = tracker.read(dir);
  } catch {
    return undefined;
  }
  const stories = sprint.stories.map((story) => {
    const task = state.tasks.get(story.key);
    if (task?.end?.kind === 'done') return { ...story, status: 'done', dropped: false, hold: undefined };
    return task && story.status === 'done' && (task.withdrawn || task.startedOver)
      ? { ...story, status: 'backlog' }
      : story;
  });
  return stories.length > 0 ? { ...sprint, stories } : undefined;
}

export async function readBoardAt(
  run: Run,
  replan: Replan,
  tracker: Tracker,
  { dir, ...read }: { dir: string } & Pick<Board, 'sprint' | 'isCommittedOnly'>,
): Promise<Board & { problem?: Problem }> {
  // A new story may come with an epics file of its own.
  const epicsFiles =
    unlessDamaged(() => findLayout(dir, run.definition.config).epicsFiles) ?? tracker.layout.epicsFiles;
  try {
    const planned = await replan(run, { ...tracker, layout: { ...tracker.layout, epicsFiles } }, dir, read.sprint);
    return { ...read, planned, uncommitted: await listNewStories(run, tracker, dir, read.sprint, planned) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const uncommitted = [...run.state.open].filter(({ plan }) => plan.hold?.code === 'uncommitted');
    return {
      ...read,
      planned: undefined,
      uncommitted: new Set(uncommitted.map(({ plan }) => plan.key)),
      problem: error.problems[0],
    };
  }
}

/** Gives each new story its line of the board, and returns those that have to wait for a commit instead. */
async function listNewStories(
  run: Run,
  tracker: Tracker,
  dir: string,
  sprint: Sprint,
  { stories }: Replanned,
): Promise<Set<string>> {
  const { workspace, state } = run;
  const isNew = (key: string): boolean => !state.tasks.has(key) || taskOf(state, key).plan.hold?.code === 'uncommitted';
  const added: PlannedText[] = Object.values(stories).filter(({ key }) => isNew(key));
  const board = readIfPresent(join(dir, tracker.layout.board))?.toString() ?? '';
  for (const story of added) story.listing = listingOf(board, sprint, story.key);
  if (added.length === 0 || carriesBoard(workspace)) return new Set();
  const committed = await sprintAt(workspace, tracker, run.currentTip());
  return new Set(
    added.filter(({ key, listing }) => !ensureListed(tracker, committed, key, listing)).map(({ key }) => key),
  );
}
