import { isComplete } from '../core/standing.ts';
import { currentRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { unlessDamaged } from '../problem.ts';

/** Where reworks or undos stand beside a run, those of them all that have something left to do. */
export function unfinishedRuns(cwd: string): RunPaths[] {
  const runs = currentRuns(cwd);
  if (runs.length < 2) return [];
  return runs.filter((run) => unlessDamaged(() => !isComplete(readJournal(run.journal).state)));
}

/** A line for each of them but this one, to end its summary with. */
export function othersUnfinished(run: RunPaths): string {
  return unfinishedRuns(run.projectDir)
    .filter(({ id }) => id !== run.id)
    .map(({ id }) => runNumber(id))
    .map((number) => `\nRun ${number} is unfinished: storyloop status ${number}`)
    .join('');
}
