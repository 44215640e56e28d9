import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { lockRepository } from '../controller/locks.ts';
import { linkRuns } from '../controller/run-links.ts';
import { undelivered } from '../core/standing.ts';
import { listRefs, openRepository, updateRefs } from '../git/repository.ts';
import { listRuns, runsDir } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runRefs } from '../landing/refs.ts';
import { endQueries } from '../launch/end-queries.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { count } from '../text/lists.ts';
import { plain } from '../text/plain.ts';
import { findProjectDir } from '../tracker/find-layout.ts';
import { sparesIn } from '../worktree/copied-files.ts';
import { erase, openPool } from '../worktree/pool.ts';
import type { Worktree } from '../worktree/worktree.ts';
import { print, printJson } from './output.ts';

/** The latest run always stays, so that `status` has something to tell. */
export default async function clean({ json }: { json?: boolean }): Promise<void> {
  const dir = findProjectDir(process.cwd());
  const repo = await openRepository(dir);
  const runs = listRuns(dir);
  // While a controller is up, its worktrees are its own. Old runs can go all the same.
  const isControlled = runs.some((run) => isLocked(run.writerLock));
  if (!isControlled) await lockRepository(repo);
  const pool = isControlled ? undefined : openPool(repo);
  if (pool) await endQueries(pool, dir);
  const holdsWork = ({ record }: Worktree): boolean => Boolean(record.lease?.setupTree && record.lease.branch);
  const [busy, idle] = [
    pool?.worktrees.filter(holdsWork) ?? [],
    pool?.worktrees.filter((each) => !holdsWork(each)) ?? [],
  ];
  for (const worktree of idle) erase(worktree);
  if (pool && busy.length === 0) rmSync(sparesIn(pool.dir), { recursive: true, force: true });

  const refs = [...(await listRefs(repo, 'refs/storyloop/')).keys()];
  const kept = busy.map(({ dir: folder, record }) => `${record.lease?.branch}, in ${folder}`);
  const removed: string[] = [];
  for (const run of runs.slice(0, -1)) {
    const { all, landed, delivered } = runRefs(run.id);
    const hasWork =
      refs.some((ref) => ref.startsWith(`${all}work/`)) || busy.some(({ record }) => record.lease?.run === run.id);
    if (hasWork || (refs.includes(landed) && owesWork(run.journal))) {
      kept.push(`run ${run.id}`);
      continue;
    }
    await updateRefs(repo, { [landed]: undefined, [delivered]: undefined });
    rmSync(run.dir, { recursive: true });
    removed.push(run.id);
  }
  if (!isControlled) rmSync(join(runsDir(dir), 'queries'), { recursive: true, force: true });
  await linkRuns(dir);

  if (json) printJson({ worktrees: idle.length, runs: removed, kept });
  else {
    print(`Removed ${count(idle.length, 'worktree')} and ${count(removed.length, 'old run')}.`);
    if (isControlled) print('The worktrees were left alone, as a run is going.');
    if (kept.length > 0)
      print(plain(`Kept, for work that has not been delivered:\n${kept.map((line) => `  ${line}`).join('\n')}`));
  }
}

/** Whether the run has undelivered commits. A run whose journal cannot be read is taken to have some, and so is kept. */
function owesWork(journal: string): boolean {
  try {
    return undelivered(readJournal(journal).state).length > 0;
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}
