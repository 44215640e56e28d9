import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { RunState } from '../core/state.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { hasRunner } from '../journal/runner-lock.ts';
import { readRecord, statIfPresent } from '../system/read-file.ts';

// A run's time counts while a controller is up, or while an agent works on without one. The journal has it only as
// of its last event, which may be an hour ago, so the controller also notes it in a file every second.

interface Note {
  /** The wall clock. */
  at: number;
  elapsed: number;
}

export interface ClockReading {
  elapsed: number;
  /** The running attempts that have no process, each with how long the clock has gone on without it. */
  idle: Map<number, number>;
}

const NOTE_EVERY_MS = 1000;

/** Notes the time until the returned function is called. */
export function keepClock(run: RunPaths, elapsed: () => number): () => void {
  const write = (): void => {
    try {
      const note: Note = { at: Date.now(), elapsed: elapsed() };
      writeFileAtomic.sync(clockFile(run), JSON.stringify(note), { fsync: false });
    } catch {
      // The journal reports a full disk itself.
    }
  };
  write();
  const timer = setInterval(write, NOTE_EVERY_MS).unref();
  return () => clearInterval(timer);
}

/** The run's time now. It does not fall when the controller dies, and the next controller counts on from it. */
export function readClock(run: RunPaths, state: RunState, now: number): ClockReading {
  if (state.controllerEnded) return { elapsed: state.elapsed, idle: new Map() };
  const note = readNote(run) ?? state;
  const counted = Math.max(state.elapsed, note.elapsed);
  const attempts = [...state.running].map((attempt) => {
    const dir = attemptDir(run, attempt);
    const isAlive = hasRunner(dir);
    const worked = isAlive ? now - note.at : workedSince(dir, note.at);
    return { id: attempt.id, isAlive, until: Math.max(counted, Math.round(note.elapsed + worked)) };
  });
  const elapsed = Math.max(counted, ...attempts.map(({ until }) => until));
  const idle = attempts.filter(({ isAlive }) => !isAlive).map(({ id, until }) => [id, elapsed - until] as const);
  return { elapsed, idle: new Map(idle) };
}

/** How long a process that has ended worked after `since`. Without an exit record, the time of its last output is used. */
function workedSince(dir: string, since: number): number {
  const exit = readRecord<Record<'startedAt' | 'endedAt' | 'awakeMs', number>>(join(dir, ATTEMPT_FILES.exit));
  if (!exit) return (statIfPresent(join(dir, ATTEMPT_FILES.output))?.mtimeMs ?? since) - since;
  // The machine may have slept in between.
  return Math.min(exit.endedAt - since, Math.max(0, exit.startedAt - since) + exit.awakeMs);
}

function readNote(run: RunPaths): Note | undefined {
  try {
    return readRecord(clockFile(run));
  } catch {
    // A power cut has emptied it.
    return undefined;
  }
}

function clockFile({ dir }: RunPaths): string {
  return join(dir, 'clock.json');
}
