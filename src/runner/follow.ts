import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { watch } from 'chokidar';
import type { Progress } from '../agents/adapter.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { hasRunner } from '../journal/runner-lock.ts';
import { endTree } from '../system/process-tree.ts';
import { hasBegun, readExit, readProgress } from './folder.ts';
import type { ExitRecord } from './protocol.ts';

export interface Listeners {
  progress(progress: Progress): void;
}

export interface Following {
  on: Listeners;
  /** Aborting it abandons the wait, which then never settles. */
  signal: AbortSignal;
  /** For a runner that we launched: it settles when the runner is through with the assignment, or gone. */
  answered?: Promise<unknown>;
}

const REREAD_MS = 1000;

/** Waits for the attempt's record. Undefined if its runner is gone without one; what it left running is ended. */
export async function follow(dir: string, following: Following): Promise<ExitRecord | undefined> {
  await waitForRunner(dir, following);
  const record = readExit(dir);
  // The processes are found by the mark in their environment, since a stored pid may belong to another process by now.
  if (!record && hasBegun(dir)) await endTree({ mark: readFileSync(join(dir, ATTEMPT_FILES.begun), 'utf8') });
  return record;
}

export function isAtWork(dir: string): boolean {
  return readExit(dir) === undefined && hasRunner(dir);
}

function waitForRunner(dir: string, { on, signal, answered }: Following): Promise<void> {
  let starting = answered !== undefined;
  // `begun` is read before the lock: a runner that has begun holds the lock until it has written the record, or died.
  const isOver = (): boolean => readExit(dir) !== undefined || ((hasBegun(dir) || !starting) && !hasRunner(dir));

  return new Promise((resolve, reject) => {
    if (signal.aborted) return;
    if (isOver()) return resolve();
    let watching = true;
    let told: string | undefined;
    const stop = (): void => {
      watching = false;
      clearInterval(timer);
      signal.removeEventListener('abort', stop);
      void watcher.close();
    };
    const look = (): void => {
      if (!watching) return;
      try {
        const progress = readProgress(dir);
        if (progress && JSON.stringify(progress) !== told) on.progress(progress);
        told = JSON.stringify(progress);
        if (!isOver()) return;
        resolve();
      } catch (error) {
        reject(error);
      }
      stop();
    };
    const ignored = (path: string): boolean =>
      path !== dir && ![ATTEMPT_FILES.progress, ATTEMPT_FILES.exit].some((name) => name === basename(path));
    // If the system has no watches left, the slow re-read is enough.
    const watcher = watch(dir, { depth: 0, ignored })
      .on('all', look)
      .on('error', () => {});
    const timer = setInterval(look, REREAD_MS);
    signal.addEventListener('abort', stop);
    void answered?.then(() => {
      starting = false;
      look();
    });
  });
}
