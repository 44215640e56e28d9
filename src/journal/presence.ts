import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLocked, takeLock } from '../lock.ts';
import { type RunPaths, safeName } from './paths.ts';

/** Whether a person is in the task's worktree through `storyloop takeover` at this moment. */
export function isPersonThere(run: RunPaths, task: string): boolean {
  return isLocked(lockFile(run, task));
}

/** Says so until the returned function is called or the process ends. Undefined if someone else is there. */
export async function arrive(run: RunPaths, task: string): Promise<(() => void) | undefined> {
  // Whoever asks whether the lock is held also holds it, for an instant.
  for (let tried = 0; tried < 10; tried++) {
    const leave = takeLock(lockFile(run, task));
    if (leave) return leave;
    await sleep(20);
  }
  return undefined;
}

function lockFile(run: RunPaths, task: string): string {
  return join(run.dir, `takeover-${safeName(task)}.lock`);
}
