import { rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { statIfPresent } from '../system/read-file.ts';

/** A git call that outlived its controller lets go well within this. */
const LOCK_WAIT_MS = 3000;
/** How soon after we announced a git call it has taken its locks. */
const TAKEN_WITHIN_MS = 10_000;

/** A lock that is let go, written to or taken anew meanwhile has a living owner. */
export async function removeIfStale(lock: string): Promise<void> {
  const takenAt = (): number | undefined => statIfPresent(lock)?.ctimeMs;
  const first = takenAt();
  for (let waited = 0; first !== undefined && takenAt() === first; waited += 50) {
    if (waited >= LOCK_WAIT_MS) return rmSync(lock, { force: true });
    await sleep(50);
  }
}

/**
 * Removes those of the repository's own locks that a power cut took from under one of our calls. `marker` is the
 * file that we wrote just before that call and would have removed after it. A lock from any other time is the user's.
 */
export async function removeLocksLeftAt(marker: string, locks: string[]): Promise<void> {
  const announced = statSync(marker).mtimeMs;
  const isOurs = (lock: string): boolean => {
    const taken = (statIfPresent(lock)?.mtimeMs ?? 0) - announced;
    return taken >= 0 && taken <= TAKEN_WITHIN_MS;
  };
  await Promise.all(locks.filter(isOurs).map(removeIfStale));
}

/** The only sure sign that a lock which may be the user's has no owner: git does not touch one while it holds it. */
export function isFromBeforeBoot(lock: string): boolean {
  const takenAt = statIfPresent(lock)?.mtimeMs;
  return takenAt !== undefined && takenAt < Date.now() - uptime() * 1000;
}
