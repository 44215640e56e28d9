import { isComplete } from '../core/standing.ts';
import { currentRuns, findRun, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { UserError, unlessDamaged } from '../problem.ts';

/** The unfinished ones among the latest run and the reworks and undos that followed it. Empty if none followed it. */
export function unfinishedRuns(cwd: string): RunPaths[] {
  const runs = currentRuns(cwd);
  if (runs.length < 2) return [];
  return runs.filter((run) => unlessDamaged(() => !isComplete(readJournal(run.journal).state)));
}

/** The run that was named, or else the unfinished one that was last at work. */
export function runToResume(cwd: string, named: string | undefined): RunPaths {
  if (named === undefined) return unfinishedRuns(cwd)[0] ?? findRun(cwd);
  const run = findRun(cwd, named);
  if (currentRuns(cwd).some(({ id }) => id === run.id)) return run;
  throw new UserError({
    message: `Run ${runNumber(run.id)} cannot go on, as a newer run has taken its place.`,
    fix: 'A new run takes over its unfinished stories: storyloop run',
  });
}

/** A line for each other unfinished run, to end this run's summary with. */
export function othersUnfinished(run: RunPaths): string {
  return unfinishedRuns(run.projectDir)
    .filter(({ id }) => id !== run.id)
    .map(({ id }) => runNumber(id))
    .map((number) => `\nRun ${number} is unfinished: storyloop status ${number}`)
    .join('');
}
