import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listRefs, updateRefs } from '../git/repository.ts';
import { isQuery, runPaths } from '../journal/paths.ts';
import { hasRunner } from '../journal/runner-lock.ts';
import { requestStop } from '../runner/folder.ts';
import { release } from '../worktree/lease.ts';
import type { Pool } from '../worktree/pool.ts';
import type { Leased } from '../worktree/worktree.ts';

const PATIENCE_MS = 30_000;

/**
 * Gives back the worktrees and refs of all queries, also of one whose controller was killed. A query only reads, so
 * there is nothing to keep. The caller holds the repository's lock, which shows that none is going.
 */
export async function endQueries(pool: Pool, projectDir: string): Promise<void> {
  const { repo } = pool;
  for (const worktree of pool.worktrees) {
    const id = worktree.record.lease?.run ?? '';
    if (isQuery(id) && (await endAttempts(runPaths(projectDir, id, 'queries').attempts))) {
      await release(pool, worktree as Leased);
    }
  }
  const refs = [...(await listRefs(repo, 'refs/storyloop/')).keys()];
  const stale = refs.filter((ref) => isQuery(ref.split('/')[2] ?? ''));
  if (stale.length > 0) await updateRefs(repo, Object.fromEntries(stale.map((ref) => [ref, undefined])));
}

/** An agent outlives its controller, and must be gone before its worktree is lent again. Returns whether it is. */
async function endAttempts(folder: string): Promise<boolean> {
  const dirs = (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));
  for (const dir of dirs.filter(hasRunner)) requestStop(dir);
  for (let waited = 0; waited < PATIENCE_MS && dirs.some(hasRunner); waited += 25) await sleep(25);
  return !dirs.some(hasRunner);
}
