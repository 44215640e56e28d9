import { join, posix } from 'node:path';
import { parseJson } from '../agents/json.ts';
import { fileAt, git, splitNul } from '../git/git.ts';
import { readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import { workspaceFor } from '../verify/agents-worktree.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { runCommand } from '../verify/run-command.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { lockfileCommand, manifestOf } from './lockfiles.ts';

const CONFLICT = /^<{7} .*?\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7} .*?\n/gms;

/**
 * Has the package managers settle the lockfiles among these files in conflict, and returns the rest. A lockfile waits
 * while one of its manifests is in conflict too.
 */
export async function settleLockfiles(
  workspace: Workspace,
  worktree: Leased,
  conflicts: string[],
  shell: ShellContext,
): Promise<string[]> {
  const left: string[] = [];
  for (const path of conflicts) {
    const manifest = manifestOf(path);
    const isReady = manifest !== undefined && !conflicts.some((other) => posix.basename(other) === manifest);
    if (!(isReady && (await settle(workspace, worktree, { path, manifest }, shell)))) left.push(path);
  }
  return left;
}

/** Settles the lockfiles that were left in conflict until an agent had resolved their manifests. */
export async function settleWaitingLockfiles(
  workspace: Workspace,
  worktree: Leased,
  shell: ShellContext,
): Promise<void> {
  const hasMarkers = (path: string): boolean => textOf(worktree, path)?.search(CONFLICT) !== -1;
  const { conflicts } = worktree.record.lease;
  await settleLockfiles(
    workspace,
    worktree,
    [...new Set(conflicts)].filter((path) => textOf(worktree, path) && hasMarkers(path)),
    shell,
  );
}

async function settle(
  workspace: Workspace,
  worktree: Leased,
  { path, manifest }: { path: string; manifest: string },
  shell: ShellContext,
): Promise<boolean> {
  const file = join(worktree.dir, path);
  const conflicted = readIfPresent(file);
  if (!conflicted) return false;
  const { base } = worktree.record.lease;
  // Regenerating from the tip's lockfile brings back the task's change only if a manifest has it. An upgrade in the
  // lockfile alone would be lost.
  const changed = splitNul(await git(worktree.dir, ['diff-index', '--cached', '--name-only', '-z', base, '--']));
  const ofTip = changed.some((each) => posix.basename(each) === manifest)
    ? await fileAt(worktree.dir, base, path)
    : undefined;
  const dir = posix.relative(`/${workspace.repo.prefix}`, `/${posix.dirname(path)}`) || '.';
  for (const start of [canNpmMerge(conflicted.toString()) ? conflicted : undefined, ofTip]) {
    if (!start) continue;
    writeWhole(file, start);
    const run = lockfileCommand(path, (each) => textOf(worktree, each)) ?? 'false';
    const { ok } = await runCommand(await workspaceFor(workspace, worktree), worktree, { dir, run }, shell);
    if (ok && textOf(worktree, path)?.search(CONFLICT) === -1) return true;
  }
  writeWhole(file, conflicted);
  return false;
}

/** npm keeps the versions that both sides have locked. If it cannot read one of them, it locks everything anew in silence. */
function canNpmMerge(text: string): boolean {
  return (
    text.search(CONFLICT) !== -1 && ['$1', '$2'].every((side) => parseJson(text.replace(CONFLICT, side)) !== undefined)
  );
}

function textOf({ dir }: Leased, path: string): string | undefined {
  return readIfPresent(join(dir, path))?.toString();
}
