import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { carriedPaths } from './artifact-copies.ts';
import type { Workspace } from './workspace.ts';
import type { Leased, Worktree } from './worktree.ts';

/** Files that tools leave wherever they run, and that nobody means to commit. */
const TOOL_CACHES = ['.DS_Store', '__pycache__/', '.pytest_cache/', '.mypy_cache/', '.ruff_cache/'];

/** The ignore rules that hold in a worktree on top of the project's own. */
export function ignoreRules(workspace: Workspace, worktree: Leased, more: string[] = []): string {
  const { excluded, generated } = worktree.record.lease;
  const carried = carriedPaths(workspace).map((path) => workspace.repo.prefix + path);
  const settings = addableSettings(workspace);
  // Git can make an exception of a file only if its folder is not ignored as a whole.
  const folders = workspace.copied.folders.flatMap((folder) =>
    settings && folder === dirname(settings)
      ? [`${exactPattern(folder)}/*`, `!${exactPattern(settings)}`]
      : exactPattern(folder),
  );
  const paths = [...excluded, ...generated, ...carried, ...more];
  return [workspace.globalIgnores, ...TOOL_CACHES, ...folders, ...paths.map(exactPattern), ''].join('\n');
}

/** Claude's settings are meant to be shared, so a story may add them even where the rest of `.claude/` is the user's own. */
export function addableSettings({ repo, copied }: Pick<Workspace, 'repo' | 'copied'>): string | undefined {
  const path = `${repo.prefix}.claude/settings.json`;
  return copied.files.includes(path) ? undefined : path;
}

export function writeIgnores(workspace: Workspace, worktree: Leased): void {
  writeFileSync(ignoresFile(worktree), ignoreRules(workspace, worktree, worktree.record.lease.inputs));
}

/** The git options that apply those rules. We never write to the repository's config or `info/exclude`. */
export function withIgnores(worktree: Worktree): string[] {
  return ['-c', `core.excludesFile=${ignoresFile(worktree)}`];
}

function ignoresFile({ metaDir }: Worktree): string {
  return join(metaDir, 'ignores');
}

/** The pattern that matches one path from the top, and nothing else. */
export function exactPattern(path: string): string {
  return `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`;
}
