import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, isAncestor, resolveCommit, tryGit } from '../git/git.ts';
import { listRefs, updateRefs } from '../git/repository.ts';
import { copyCompanions } from './companions.ts';
import { DEPENDENCY_DIRS } from './detect/dependency-dirs.ts';
import { readIfPresent, writeWhole } from './files.ts';
import { artifactCopies, carryFiles, listCopies } from './ignored-artifacts.ts';
import { exactPattern, writeIgnores } from './ignores.ts';
import { giveBack, leasedAs, type Pool, takeWorktree } from './pool.ts';
import { detectIn, ensureSetup, type ShellContext } from './setup.ts';
import { checkOut, restoreTree, saveWork, snapshot } from './snapshot.ts';
import type { Workspace } from './workspace.ts';
import { baseCopies, type Lease, type Leased, updateLease, workRef } from './worktree.ts';

const NO_COMMANDS = { setup: [], verify: [], setupInputs: [] };

/** The worktree that holds a task's work: the one that it has, or one made ready from its saved work or from `tip`. */
export function leaseFor(workspace: Workspace, name: string, tip: () => string, shell: ShellContext): Promise<Leased> {
  const { leasing } = workspace;
  const pending = leasing.get(name) ?? obtain(workspace, name, tip, shell).finally(() => leasing.delete(name));
  leasing.set(name, pending);
  return pending;
}

async function obtain(workspace: Workspace, name: string, tip: () => string, shell: ShellContext): Promise<Leased> {
  const held = leasedAs(workspace.pool, name);
  if (held?.record.lease.setupTree) {
    if (held.record.lease.run !== workspace.run.id) updateLease(held, { run: workspace.run.id });
    await held.queue(() => unshelve(held));
    return held;
  }
  const { branch, saved } = await findSavedWork(workspace, name, held?.record.lease.branch);
  const worktree = await takeWorktree(workspace.pool, newLease(workspace, name, saved?.base ?? tip(), branch));
  await prepare(workspace, worktree, shell, saved?.commit);
  return worktree;
}

/** Lends a worktree at `commit` for work that belongs to no task. */
export async function withSpare<Result>(
  workspace: Workspace,
  commit: string,
  shell: ShellContext,
  use: (worktree: Leased) => Promise<Result>,
): Promise<Result> {
  const worktree = await takeWorktree(workspace.pool, newLease(workspace, '~spare', commit));
  try {
    await prepare(workspace, worktree, shell);
    return await use(worktree);
  } finally {
    await giveBack(workspace.pool, worktree);
  }
}

function newLease({ run }: Workspace, name: string, base: string, branch?: string): Lease {
  return { name, run: run.id, branch, base, commands: NO_COMMANDS, excluded: [], litter: [], conflicts: [] };
}

/** If its worktree is gone, a task's work is in its work ref, and on its branch with whatever a person added. */
async function findSavedWork(
  { repo, run }: Workspace,
  name: string,
  ownBranch: string | undefined,
): Promise<{ branch: string; saved?: { commit: string; base: string } }> {
  const branch = ownBranch ?? `storyloop/${name}`;
  const refs = await listRefs(repo, workRef(run.id, name), `refs/heads/${branch}`);
  const [work, onBranch] = [refs.get(workRef(run.id, name)), refs.get(`refs/heads/${branch}`)];
  const base = work && (await resolveCommit(repo.top, `${work}^`));
  // A branch of that name with no work ref is somebody else's, and a checkout would reset it.
  if (!work || !base) return { branch: onBranch && !ownBranch ? `${branch}-${run.id}` : branch };
  const extended = onBranch && (await isAncestor(repo.top, work, onBranch));
  return { branch, saved: { commit: extended ? onBranch : work, base } };
}

async function prepare(workspace: Workspace, worktree: Leased, shell: ShellContext, saved?: string): Promise<void> {
  const { dir, record } = worktree;
  const { base } = record.lease;
  const made = record.setup?.made ?? [];
  await checkOut(worktree, base);
  const kept = [...DEPENDENCY_DIRS, ...made.map(exactPattern)].flatMap((pattern) => ['-e', pattern]);
  const [commands] = await Promise.all([detectIn(workspace, worktree), git(dir, ['clean', '-ffdxq', ...kept])]);
  await removeUnignoredDependencies(worktree, made);
  await updateSubmodules(dir);
  const copied = copyCompanions(workspace.repo.top, dir, workspace.companions);
  Object.assign(record.lease, { commands, excluded: [...copied, ...made, ...baselineLitter(workspace)] });
  writeIgnores(workspace, worktree);
  rmSync(baseCopies(worktree), { recursive: true, force: true });
  receiveArtifacts(workspace, worktree);
  noteSharedFiles(workspace, worktree);

  const ran = await ensureSetup(workspace, worktree, commands, shell);
  const setupTree = ran ? (await snapshot(workspace, worktree)).tree : base;
  if (saved) await restoreTree(worktree, { tree: saved });
  else if (!ran) worktree.known = { tree: base, changes: [], at: performance.now() };
  updateLease(worktree, { setupTree });
}

/** A folder that only has the name of a dependency folder would be taken for the next story's work. */
async function removeUnignoredDependencies({ dir }: Leased, made: string[]): Promise<void> {
  await git(dir, ['clean', '-ffdq', ...made.flatMap((path) => ['-e', exactPattern(path)])]);
}

/** Only those that `.gitmodules` declares: a stray link to a repository makes the command fail. */
async function updateSubmodules(dir: string): Promise<void> {
  if (!existsSync(join(dir, '.gitmodules'))) return;
  const declared = await tryGit(dir, ['config', '-z', '-f', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  const paths = [...declared.out.matchAll(/\n([^\0]+)\0/g)].map(([, path = '']) => path);
  const present = paths.filter((path) => existsSync(join(dir, path)));
  if (present.length === 0) return;
  await git(dir, [
    '--literal-pathspecs',
    'submodule',
    '-q',
    'update',
    '--init',
    '--recursive',
    '--force',
    '--',
    ...present,
  ]);
}

export function baselineLitterFile({ run }: Workspace): string {
  return join(run.dir, 'litter');
}

/** What the tests write on the untouched tree is nobody's work. */
function baselineLitter(workspace: Workspace): string[] {
  return readIfPresent(baselineLitterFile(workspace))?.toString().split('\0').filter(Boolean) ?? [];
}

/** Brings in the ignored artifacts that are newer at the run's tip, apart from those that the task has changed. */
export function receiveArtifacts(workspace: Workspace, worktree: Leased): void {
  if (!workspace.carriesArtifacts) return;
  const { tip } = artifactCopies(workspace.run);
  carryFiles({ base: baseCopies(worktree), from: tip, onto: worktree.projectDir }, listCopies(tip));
}

function noteSharedFiles({ tracker }: Workspace, worktree: Leased): void {
  for (const path of tracker?.sharedFiles ?? []) {
    const content = readIfPresent(join(worktree.projectDir, path));
    if (content) writeWhole(join(baseCopies(worktree), path), content);
  }
}

/** Commits a task's work to its branch, where a person will look for it. The worktree stays the task's. */
export function shelve(workspace: Workspace, worktree: Leased): Promise<void> {
  return worktree.queue(async () => {
    const { branch, restore, shelved } = worktree.record.lease;
    if (shelved) return;
    if (restore) await restoreTree(worktree, restore);
    const { tree, changes } = await snapshot(workspace, worktree);
    const commit = await saveWork(workspace, worktree, tree);
    if (changes.length === 0) return;
    updateLease(worktree, { shelved: true });
    // The index has this tree already, so no file is touched.
    await git(worktree.dir, ['update-ref', `refs/heads/${branch}`, commit]);
    await git(worktree.dir, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  });
}

/** Makes the files uncommitted work on the base again, after a crash in a landing or a time on the shelf. */
async function unshelve(worktree: Leased): Promise<void> {
  const { restore, shelved, base, branch } = worktree.record.lease;
  if (restore) await restoreTree(worktree, restore);
  if (!shelved) return;
  await git(worktree.dir, ['update-ref', `refs/heads/${branch}`, base]);
  updateLease(worktree, { shelved: undefined });
}

/** For a task whose work has landed. */
export async function release(pool: Pool, worktree: Leased): Promise<void> {
  const { name, run, branch, base } = worktree.record.lease;
  const refs = [workRef(run, name), ...(branch ? [`refs/heads/${branch}`] : [])];
  const forget = async (): Promise<void> => {
    await git(worktree.dir, ['update-ref', '--no-deref', 'HEAD', base]);
    await updateRefs(pool.repo, Object.fromEntries(refs.map((ref) => [ref, undefined])));
  };
  await giveBack(pool, worktree, worktree.queue(forget));
}
