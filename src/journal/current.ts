import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked } from '../lock.ts';

// A rework or an undo gets a run of its own. That must not hide the run before it, whose stories may still be parked.

interface Files {
  dir: string;
  journal: string;
  writerLock: string;
}

export function markAsSideRun(run: Files): void {
  writeFileSync(sideMark(run), '');
}

export function isSideRun(run: Files): boolean {
  return existsSync(sideMark(run));
}

/** The latest of these runs, and those that it stands beside. One that is going comes first, then the last to have changed. */
export function currentAmong<Run extends Files>(runs: Run[]): Run[] {
  const current = runs
    .slice(
      Math.max(
        0,
        runs.findLastIndex((run) => !isSideRun(run)),
      ),
    )
    .reverse();
  if (current.length < 2) return current;
  const ranks = new Map(
    current.map((run) => [run, isLocked(run.writerLock) ? Number.MAX_VALUE : statSync(run.journal).mtimeMs]),
  );
  return current.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0));
}

function sideMark({ dir }: Files): string {
  return join(dir, 'side-run');
}
