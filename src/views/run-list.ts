import type { Spending } from '../core/state.ts';
import { findRunsHome, listRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { formatDuration } from '../text/duration.ts';
import { clip } from '../text/plain.ts';
import { alignRight, formatCost } from './format.ts';
import { observe } from './moment.ts';
import { type RunView, viewRun } from './run-view.ts';
import { tally } from './tally.ts';

export type ListedRun =
  | (Pick<RunView, 'run' | 'state' | 'title' | 'startedAt'> & { done: number; total: number; usage: Spending })
  | { run: string; state: 'unreadable'; reason: string };

/** Oldest first. */
export function runList(cwd: string): ListedRun[] {
  return listRuns(findRunsHome(cwd)).map(listed);
}

export function runListText(runs: ListedRun[]): string {
  if (runs.length === 0) return 'This project has no run yet. Start one with: storyloop run';
  const rows = runs.map((each) =>
    each.state === 'unreadable'
      ? [each.run, each.state, '', '', '', each.reason]
      : [
          each.run,
          each.state,
          `${each.done}/${each.total}`,
          formatDuration(each.usage.ms),
          formatCost(each.usage),
          clip(each.title, 80),
        ],
  );
  return `${alignRight(rows).join('\n')}\n\nOpen one by its number: storyloop status ${runNumber(runs[0]?.run ?? '')}`;
}

function listed(paths: RunPaths): ListedRun {
  try {
    const isHeld = isLocked(paths.writerLock);
    const { state } = readJournal(paths.journal);
    const view = viewRun(state, observe(paths, state, isHeld && !state.controllerEnded));
    const { done, total } = tally(state, view);
    return {
      run: paths.id,
      state: view.state,
      title: view.title,
      startedAt: view.startedAt,
      done,
      total,
      usage: view.usage,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { run: paths.id, state: 'unreadable', reason: error.problems[0]?.message ?? '' };
  }
}
