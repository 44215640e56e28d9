import type { RunState } from '../core/state.ts';
import { isSideRun } from '../journal/current.ts';
import type { RunPaths } from '../journal/paths.ts';
import { listRuns } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { unlessDamaged } from '../problem.ts';
// An undo is a run of its own, so the journal of the run that landed the story knows nothing of it.

/** A commit on the user's branch that takes a story back. */
export interface Undo {
  story: string;
  /** The id of the undo's own run. */
  run: string;
  commit: string;
  branch: string | undefined;
  startedAt: number;
}

/** The undos that later runs have delivered, oldest first. */
export function readLaterUndos({ id, projectDir }: RunPaths): Undo[] {
  return listRuns(projectDir)
    .filter((run) => runNumber(run.id) > runNumber(id) && isSideRun(run))
    .flatMap((run) => unlessDamaged(() => undosIn(readJournal(run.journal).state)) ?? []);
}

export function undosIn({ plan: { id }, tasks, startedAt, settings: { branch } }: RunState): Undo[] {
  return [...tasks.values()].flatMap(({ plan: { change }, commit, delivered }) =>
    change?.kind === 'undo' && commit && delivered ? { story: change.story, run: id, commit, branch, startedAt } : [],
  );
}
