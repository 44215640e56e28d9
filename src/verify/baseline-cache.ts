import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { packagePath } from '../installation.ts';
import { readIfPresent, readRecord, statIfPresent } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { hasFailures } from './known-failures.ts';

import type { Pass } from './passes.ts';

// The next run mostly begins on the tree that this one began or ended with, so that tree's results are kept between runs.

type CacheContext = Pick<Workspace, 'repo' | 'config' | 'copied' | 'env' | 'pool' | 'start'>;

/** The results expire, since the machine changes in ways that the cache's key cannot cover. */
const KEPT_FOR_MS = 3 * 24 * 60 * 60_000;

export async function rememberBaseline(workspace: CacheContext, tree: string, pass: Pass): Promise<void> {
  // The next run will have neither the packages that this one installed for a story, nor the program that held a port.
  const isLasting = !pass.commands.hasNewRequirements && !(hasFailures(pass) && pass.busyPorts.length > 0);
  if (isLasting) writeRecord(fileOf(workspace), { key: await keyOf(workspace, tree), pass: { ...pass, flakes: [] } });
}

export function forgetBaseline(workspace: CacheContext): void {
  rmSync(fileOf(workspace), { force: true });
}

export async function recallBaseline(workspace: CacheContext): Promise<Pass | undefined> {
  const kept = readRecord<{ key: string; pass: Pass }>(fileOf(workspace));
  return kept?.key === (await keyOf(workspace, workspace.start)) && !isStale(workspace) ? kept.pass : undefined;
}

function isStale(workspace: CacheContext): boolean {
  return Date.now() - (statIfPresent(fileOf(workspace))?.mtimeMs ?? 0) > KEPT_FOR_MS;
}

function fileOf({ pool }: Pick<Workspace, 'pool'>): string {
  return join(pool.dir, 'baseline.json');
}

async function keyOf({ repo, config, copied, env }: CacheContext, tree: string): Promise<string> {
  const copies = copied.named.map((path) => [path, sha256(readIfPresent(join(repo.top, path)) ?? '')]);
  const id = await git(repo.top, ['rev-parse', `${tree}^{tree}`]);
  const version = readFileSync(packagePath('package.json'), 'utf8');
  return sha256(
    JSON.stringify([
      id,
      config.setup,
      config.verify,
      config.verifyTimeoutMs,
      copies,
      env.PATH,
      env.VIRTUAL_ENV,
      version,
    ]),
  );
}
