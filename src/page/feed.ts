import { existsSync } from 'node:fs';
import type { RunState } from '../core/state.ts';
import { estimate } from '../estimate/estimate.ts';
import { readHistory } from '../estimate/history.ts';
import { estimateText } from '../estimate/text.ts';
import type { Definition } from '../journal/definition.ts';
import { currentRuns, listRuns, type RunPaths } from '../journal/paths.ts';
import { type Listener, readJournal, readOn } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { readRecord } from '../system/read-file.ts';
import type { ViewMoment } from '../views/moment.ts';
import { observe } from '../views/moment.ts';
import { readLaterUndos } from '../views/undos.ts';
import { emptyHistory, record } from './history.ts';
import type { RunContext, Snapshot } from './model.ts';
import { takeSnapshot } from './snapshot.ts';

export interface CurrentRun {
  paths: RunPaths;
  state: RunState;
  moment: ViewMoment;
  /** How many events it rests on. */
  events: number;
  snapshot: Snapshot;
}

/** Gives one run as it is now. Nothing is read unless someone asks, and asking is cheap while nothing happens. */
export type Feed = () => CurrentRun;

/** How old a snapshot may be in what no event announces: clocks, live usage, a dead controller, a newer run. */
const STALE_MS = 400;

export function openFeed(paths: RunPaths): Feed {
  const history = emptyHistory();
  const listener: Listener = (event, state) => record(history, event, state);
  const reading = readJournal(paths.journal, listener);
  const { state } = reading;
  const estimate = estimateOf(paths, state);
  const epics = readRecord<Pick<Definition, 'epics'>>(paths.definition)?.epics;
  let current: CurrentRun | undefined;
  let takenAt = 0;
  return () => {
    if (!existsSync(paths.journal)) throw runIsGone(paths.id);
    // The lock is looked at first: once it is free, the reading that follows has the controller's last word.
    const isHeld = isLocked(paths.writerLock);
    readOn(reading, listener);
    if (current?.events === reading.lines && performance.now() - takenAt < STALE_MS) return current;
    const moment = { ...observe(paths, state, isHeld && !state.controllerEnded), undos: readLaterUndos(paths) };
    const titles = Object.values({ ...epics, ...state.planned.epics }).map(({ id, title }) => [id, title]);
    const context = { ...amongRuns(paths), estimate, epics: Object.fromEntries(titles) };
    const snapshot = takeSnapshot({ paths, state, moment }, history, context);
    current = { paths, state, moment, events: reading.lines, snapshot };
    takenAt = performance.now();
    return current;
  };
}

export function runIsGone(id: string): UserError {
  return new UserError({
    message: `Run ${runNumber(id)} is no longer stored. \`storyloop clean\` removes old runs.`,
    fix: 'Open the latest run.',
  });
}

function amongRuns({ id, projectDir }: RunPaths): Pick<RunContext, 'steerable' | 'newer'> {
  const latest = listRuns(projectDir).at(-1)?.id;
  const steerable = currentRuns(projectDir).some((run) => run.id === id);
  return { steerable, newer: latest === id ? undefined : latest };
}

function estimateOf({ id, projectDir }: RunPaths, { plan }: RunState): string | undefined {
  if (!plan.tasks.some(({ kind }) => kind === 'story')) return undefined;
  const expected = estimate(plan, readHistory(projectDir, id));
  return expected && estimateText({ ...expected, reach: null }, {}, String);
}
