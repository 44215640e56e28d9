import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ownFolder, type Repository, recoverRefs } from '../git/repository.ts';
import type { RunPaths } from '../journal/paths.ts';
import { takeLock } from '../lock.ts';
import { UserError } from '../problem.ts';

/** One controller per repository. */
export async function lockRepository(repo: Repository): Promise<() => void> {
  const release = await waitForLock(join(ownFolder(repo), 'controller'), 300);
  await recoverRefs(repo);
  return release;
}

/** This waits longer, because other commands hold the lock for a moment to journal a request or to test it. */
export async function lockRun(run: RunPaths): Promise<() => void> {
  // The format's lock is held first and last, so that this controller never looks like an older one.
  const releaseFormat = await waitForLock(run.formatLock, 10_000);
  try {
    const releaseWriter = await waitForLock(run.writerLock, 10_000);
    return () => {
      releaseWriter();
      releaseFormat();
    };
  } catch (error) {
    releaseFormat();
    throw error;
  }
}

async function waitForLock(file: string, patienceMs: number): Promise<() => void> {
  for (let waited = 0; waited <= patienceMs; waited += 20) {
    const release = takeLock(file);
    if (release) return release;
    await sleep(20);
  }
  throw new UserError({
    message: 'Another storyloop controller is already running in this repository.',
    fix: 'Follow it with `storyloop status --watch`, or end it with `storyloop stop`.',
  });
}
