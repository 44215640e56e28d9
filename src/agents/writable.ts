import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { AgentRequest, Place } from './adapter.ts';
import { packageCaches } from './caches.ts';
import { homeOf } from './environment.ts';

/** All that a sandboxed agent may write. A sandbox opens only folders that exist, so these are created. */
export function writableFolders(request: AgentRequest): string[] {
  const { place, env, access } = request;
  const work = access === 'write' ? [place.worktree, ...gitFolders(place), ...configuredFolders(request)] : [];
  return [...new Set([place.tmp, ...work, ...packageCaches(env)].flatMap(prepared))];
}

export function configuredFolders({ settings, place, env }: AgentRequest): string[] {
  return settings.writable.map((folder) =>
    resolve(
      place.cwd,
      folder.replace(/^~(?=\/|$)/, () => homeOf(env)),
    ),
  );
}

/** These steer every git command in the worktree, the controller's too, so they stay closed. */
export function gitPointers({ worktree, gitAdminDir }: Place): string[] {
  return [join(worktree, '.git'), ...['commondir', 'gitdir', 'config.worktree'].map((name) => join(gitAdminDir, name))];
}

/** The least that lets `git add` and `git commit` work on a story's branch. */
function gitFolders({ gitCommonDir, gitAdminDir }: Place): string[] {
  const inGit = (name: string): string => join(gitCommonDir, name);
  const always = ['objects', 'refs/heads/storyloop', 'logs/refs/heads/storyloop'].map(inGit);
  return [gitAdminDir, ...always, ...['reftable', 'lfs'].map(inGit).filter(existsSync)];
}

/** What cannot be created, as in a read-only home, could not be written without a sandbox either. */
function prepared(folder: string): string[] {
  try {
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
    return [realpathSync(folder)];
  } catch {
    return [];
  }
}
