import { isComplete } from '../core/standing.ts';
import { currentRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { unlessDamaged } from '../problem.ts';

/** The unfinished ones among the latest run and the reworks and undos that followed it. Empty if none followed it. */
export function unfinishedRuns(cwd: string): RunPaths[] {
  const runs = currentRuns(cwd);
  if (runs.length < 2) return [];
  return runs.filter((run) => unlessDamaged(() => !isComplete(readJournal(run.journal).state)));
}

/** A line for each other unfinished run, to end this run's summary with. */
export function othersUnfinished(run: RunPaths): string {
  return unfinishedRuns(run.projectDir)
    .filter(({ id }) => id !== run.id)
    .map(({ id }) => runNumber(id))
    .map((number) => `\nRun ${number} is unfinished: storyloop status ${number}`)
    .join('');
}
