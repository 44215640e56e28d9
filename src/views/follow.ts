import { setTimeout as sleep } from 'node:timers/promises';
import type { RunPaths } from '../journal/paths.ts';
import { type Listener, readJournal, readOn } from '../journal/read.ts';
import { isLocked } from '../lock.ts';
import { observe } from './moment.ts';
import { readLaterUndos } from './undos.ts';
import type { Source } from './watcher.ts';

/** A run, for a process that does not control it. */
export interface Follower extends Source {
  /** Whether a controller held the run at the last reading. */
  isGoing(): boolean;
  /** Waits a moment, and folds in what has happened meanwhile. */
  advance(listener?: Listener): Promise<void>;
}

const POLL_MS = 100;

/** `replay` hears the events that are in the journal already. */
export function followRun(run: RunPaths, replay?: Listener): Follower {
  // The lock is looked at first: once it is free, the reading that follows has the controller's last word.
  let going = isLocked(run.writerLock);
  const reading = readJournal(run.journal, replay);
  const { state } = reading;
  const undos = readLaterUndos(run);
  return {
    run,
    state,
    moment: () => ({ ...observe(run, state, going && !state.controllerEnded), undos }),
    isGoing: () => going,
    async advance(listener): Promise<void> {
      await sleep(POLL_MS);
      going = isLocked(run.writerLock);
      readOn(reading, listener);
    },
  };
}
