import { existsSync, readlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import type { Verdict } from '../gates/check.ts';
import { type FileChange, SUBMODULE_MODE } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { formatBytes } from '../limits.ts';
import { lstatIfPresent } from '../system/read-file.ts';
import { markerFaults } from './conflict-markers.ts';
import { describeFilledLink } from './gitlinks.ts';
import { findLeaks } from './leaks.ts';
import type { Workspace } from './workspace.ts';
import type { Leased, Snapshot } from './worktree.ts';

const LARGEST_NEW_FILE = 10 * 1024 * 1024;
const INSTALLED = /^(?:.*\/)??(?:node_modules|\.venv|site-packages)(?=\/|$)/;
/** Cargo and NuGet mark the folders that they build in. In an existing repository, neither ignores its own. */
const BUILD_MARKS = new Map([
  ['target', 'CACHEDIR.TAG'],
  ['obj', 'project.assets.json'],
]);
const MOST_NAMED = 20;
const LINK_MODE = '120000';

/** Holds for every step that writes, whatever its gate: the work is fit to be committed. */
export async function checkHygiene(
  workspace: Workspace,
  worktree: Leased,
  { changes, unfit }: Snapshot,
): Promise<Verdict> {
  const submodule = await changedSubmodule(worktree, changes);
  if (submodule !== undefined) {
    const evidence = `The submodule ${submodule} was changed, and storyloop cannot land that. Commit and push it by hand from ${worktree.dir}, and bring that commit to your branch.`;
    return { ok: false, blocked: true, evidence };
  }
  const { conflicts } = worktree.record.lease;
  const faults = [
    ...unfit,
    ...new Set(changes.flatMap((change) => faultOf(workspace, worktree, change) ?? [])),
    ...(await addedSecrets(workspace, worktree, changes)),
    ...(await markerFaults(worktree, changes)),
  ];
  if (['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(worktree.adminDir, name)))) {
    faults.push('A rebase was left half-done. Finish it or abort it.');
  }
  if (faults.length > 0) return { ok: false, evidence: faults.slice(0, MOST_NAMED).join('\n') };
  // A binary file, or one that was deleted, is in conflict with no marker to show it.
  const lost = conflicts.filter((path) => !changes.some((change) => change.path === path));
  const text = `After a conflict, none of this story's changes is left in ${lost.join(', ')}.`;
  return { ok: true, remarks: lost.length > 0 ? [{ kind: 'left out', text }] : [] };
}

function faultOf(
  { repo }: Pick<Workspace, 'repo'>,
  { dir }: Leased,
  { path, kind, mode }: FileChange,
): string | undefined {
  if (path.startsWith(`${repo.prefix}.storyloop/`)) {
    return `${path} was ${kind}, but the files in .storyloop are the user's alone. Put it back as it was.`;
  }
  if (mode === LINK_MODE && leadsOutOfCommit(repo.top, dir, path)) {
    return `${path} is a link to ${readlinkSync(join(dir, path))}, which no other checkout has. Commit the file itself, or make the link a relative one within the repository.`;
  }
  if (kind !== 'added') return undefined;
  const remedy = 'Delete it, or add it to .gitignore and run `git rm -r --cached` on it.';
  const installed = INSTALLED.exec(path)?.[0] ?? buildFolderOf(dir, path);
  if (installed) return `${installed} would be committed. ${remedy}`;
  if (mode === SUBMODULE_MODE) return describeFilledLink({ path, isDeclared: false, isRepository: true });
  const size = lstatIfPresent(join(dir, path))?.size ?? 0;
  if (size <= LARGEST_NEW_FILE) return undefined;
  return `${path} has ${formatBytes(size)}, past the limit of ${formatBytes(LARGEST_NEW_FILE)} for a new file. ${remedy}`;
}

/** Through such a link the checks would read an agent's worktree, its scratch files or the user's checkout. */
function leadsOutOfCommit(checkout: string, dir: string, path: string): boolean {
  const target = readlinkSync(join(dir, path));
  if (!isAbsolute(target)) return join(dirname(path), target).startsWith('../');
  return [checkout, dirname(dir), homedir(), tmpdir()].some((folder) => `${target}/`.startsWith(`${folder}/`));
}

function buildFolderOf(dir: string, path: string): string | undefined {
  const names = path.split('/').slice(0, -1);
  const folderAt = (index: number): string => names.slice(0, index + 1).join('/');
  const at = names.findIndex((name, index) => {
    const mark = BUILD_MARKS.get(name);
    return mark !== undefined && existsSync(join(dir, folderAt(index), mark));
  });
  return at < 0 ? undefined : folderAt(at);
}

async function addedSecrets(workspace: Workspace, { dir, record }: Leased, changes: FileChange[]): Promise<string[]> {
  return (await findLeaks(workspace, dir, record.lease.base, changes)).map(({ path, values }) => {
    const names = [...new Set(values.map((value) => workspace.secretNames.get(value)))];
    if (names.every((name) => name === undefined))
      return `${path} holds what has the shape of a real token or key, which would be committed. Read it from the environment instead. A test can put a made-up one together from parts.`;
    const sources = names.filter(Boolean).join(', ');
    return `${path} holds the value of a secret${sources && ` (${sources})`}, which would be committed. Read it from the environment instead, and put a placeholder in an example.`;
  });
}

/** Edits inside a submodule miss the snapshot, and its commits exist only in this worktree. */
async function changedSubmodule({ dir }: Leased, changes: FileChange[]): Promise<string | undefined> {
  if (!existsSync(join(dir, '.gitmodules'))) return undefined;
  const moved = changes.find(({ kind, mode }) => kind === 'modified' && mode === SUBMODULE_MODE)?.path;
  const dirty = await git(dir, ['diff-files', '--raw', '-z', '--ignore-submodules=none']);
  return moved ?? /:160000 [^\0]+\0([^\0]+)/.exec(dirty)?.[1];
}
