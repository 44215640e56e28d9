import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { bindCheckout, isCheckoutOf } from '../git/bounds.ts';
import { git } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { PoolFolder } from './pool-folder.ts';
import { findPoolFolder, reconnect } from './pool-folder.ts';
import { loadRecord, updateRecord } from './record.ts';
import type { Lease, Leased, Worktree } from './worktree.ts';

/** A project's worktrees. They lie outside it, where its test runner will not find them. */
export interface Pool extends PoolFolder {
  repo: Repository;
  worktrees: Worktree[];
  /** Git's bookkeeping of worktrees breaks under parallel changes. */
  queue: LimitFunction;
  /**
   * Worktrees that are being returned. Waiting for one is quicker than making a new one, as its dependencies are
   * installed.
   */
  returning: Set<Promise<unknown>>;
  /** The checkouts in which checks are running. */
  checking: Set<Worktree>;
  /** Where the files of broken worktrees were set aside, with the task that each belonged to. */
  orphaned: { name: string; dir: string }[];
}

export function openPool(repo: Repository): Pool {
  const { dir, tag } = findPoolFolder(repo);
  const pool: Pool = {
    repo,
    dir,
    tag,
    orphaned: [],
    worktrees: [],
    queue: pLimit(1),
    returning: new Set(),
    checking: new Set(),
  };
  const slots = readdirSync(dir).flatMap((name) => /^slot-(\d+)$/.exec(name)?.[1] ?? []);
  pool.worktrees = slots.map((slot) => describe(pool, Number(slot))).sort((a, b) => a.slot - b.slot);
  for (const worktree of pool.worktrees) {
    reconnect(worktree);
    forgetIfBroken(pool, worktree);
  }
  return pool;
}

function describe({ dir: poolDir, tag, repo }: Pool, slot: number): Worktree {
  const name = `storyloop-${tag}-${slot}`;
  const metaDir = join(poolDir, `slot-${slot}`);
  const dir = join(poolDir, name);
  const adminDir = join(repo.commonDir, 'worktrees', name);
  bindCheckout(dir, adminDir);
  return {
    slot,
    dir,
    projectDir: join(dir, repo.prefix).replace(/\/$/, ''),
    checkout: repo.top,
    adminDir,
    metaDir,
    record: loadRecord({ dir, metaDir }),
    queue: pLimit(1),
  };
}

export function isSound({ dir, adminDir }: Worktree): boolean {
  // Git keeps `locked` there until `worktree add` has finished.
  return isCheckoutOf(dir, adminDir) && existsSync(join(adminDir, 'index')) && !existsSync(join(adminDir, 'locked'));
}

/** A worktree is broken by a kill in the middle of its making, or when someone deletes it. Returns whether it was. */
function forgetIfBroken(pool: Pool, worktree: Worktree): boolean {
  if (isSound(worktree)) return false;
  const { lease } = worktree.record;
  if (lease?.setupTree && existsSync(worktree.dir)) {
    const dir = `${worktree.dir}-orphaned-${Date.now()}`;
    renameSync(worktree.dir, dir);
    pool.orphaned.push({ name: lease.name, dir });
  }
  erase(worktree);
  return true;
}

/** Forgets a task's worktree if it has gone from under the run, so that the next lease makes it anew from the saved work. */
export function forgetIfLost(pool: Pool, name: string): boolean {
  // If it is the project that has moved, every worktree looks broken, and none is.
  if (!existsSync(join(pool.repo.commonDir, 'HEAD'))) return false;
  mkdirSync(pool.dir, { recursive: true, mode: 0o700 });
  const held = leasedAs(pool, name);
  return held?.record.lease.setupTree !== undefined && forgetIfBroken(pool, held);
}

/** Deletes a worktree's folders by hand, because `git worktree prune` would remove the user's stale worktrees too. */
export function erase(worktree: Worktree): void {
  for (const dir of [worktree.adminDir, worktree.dir, worktree.metaDir]) rmSync(dir, { recursive: true, force: true });
  worktree.record = {};
}

export function leasedAs({ worktrees }: Pool, name: string): Leased | undefined {
  return worktrees.find((worktree): worktree is Leased => worktree.record.lease?.name === name);
}

/** Takes a free worktree, or makes one. Its files are whatever was there. */
export async function takeWorktree(pool: Pool, lease: Lease): Promise<Leased> {
  const isFree = (worktree: Worktree): boolean => !worktree.record.lease && !worktree.record.forChecks;
  while (!pool.worktrees.some(isFree) && pool.returning.size > 0) await Promise.race(pool.returning);
  const worktree = leasedAs(pool, lease.name) ?? pool.worktrees.find(isFree) ?? addSlot(pool);
  updateRecord(worktree, { lease });
  await ensureExists(pool, worktree, lease.base);
  return worktree as Leased;
}

export async function ensureExists(pool: Pool, worktree: Worktree, commit: string): Promise<void> {
  if (!isSound(worktree)) await pool.queue(() => create(pool, worktree, commit));
}

export function addSlot(pool: Pool): Worktree {
  const worktree = describe(pool, (pool.worktrees.at(-1)?.slot ?? 0) + 1);
  pool.worktrees.push(worktree);
  return worktree;
}

async function create({ repo }: Pool, worktree: Worktree, commit: string): Promise<void> {
  for (const dir of [worktree.adminDir, worktree.dir]) rmSync(dir, { recursive: true, force: true });
  updateRecord(worktree, { setup: undefined });
  // It is whole even if the user's checkout is sparse: a story may write anywhere, and its whole commit is to be tested.
  await git(repo.top, [
    '-c',
    'core.sparseCheckout=false',
    'worktree',
    'add',
    '-q',
    '-f',
    '--detach',
    worktree.dir,
    commit,
  ]);
}

/** Gives a worktree back once `detach` has taken it off its branch. */
export function giveBack(pool: Pool, worktree: Worktree, detach: Promise<unknown> = Promise.resolve()): Promise<void> {
  const returned = detach.then(() => updateRecord(worktree, { lease: undefined }));
  const settled: Promise<unknown> = returned.catch(() => undefined).then(() => pool.returning.delete(settled));
  pool.returning.add(settled);
  return returned;
}
