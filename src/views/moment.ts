import { join } from 'node:path';
import type { Progress } from '../agents/adapter.ts';
import type { Moment } from '../core/budget.ts';
import type { RunState } from '../core/state.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { RunPaths } from '../journal/paths.ts';
import { attemptDir } from '../journal/paths.ts';
import { readRecord } from '../system/read-file.ts';
import { readClock } from './clock.ts';
import type { Undo } from './undos.ts';

/** What a view needs to know beside the journal, as of one instant. */
export interface ViewMoment extends Moment {
  /** What each running attempt has reported so far, by its id. */
  live: ReadonlyMap<number, Progress>;
  /** A controller is at work on the run. */
  controlled: boolean;
  /** Those of later runs. Left out where the view is of this run's own commits, as in its pull request. */
  undos?: Undo[];
}

/** The present moment, for a process that reads a run and does not control it. */
export function observe(run: RunPaths, state: RunState, controlled: boolean): ViewMoment {
  const now = Date.now();
  const live = new Map<number, Progress>();
  for (const attempt of state.running) {
    const progress = readRecord<Progress>(join(attemptDir(run, attempt), ATTEMPT_FILES.progress));
    if (progress) live.set(attempt.id, progress);
  }
  return { now, live, controlled, ...readClock(run, state, now) };
}
