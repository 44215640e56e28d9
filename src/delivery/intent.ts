import { existsSync, lstatSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { changesBetween } from '../git/changes.ts';
import { git, resolveCommit, tryGit } from '../git/git.ts';
import { removeLocksLeftAt } from '../git/stale-locks.ts';
import { writeOrRemove } from '../landing/apply.ts';
import { lstatIfPresent, readIfPresent, readRecord } from '../system/read-file.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { sharedFilesOf } from './replay.ts';

export type UsersProject = Pick<Workspace, 'repo' | 'run' | 'tracker'>;

/** Written before the user's checkout is touched, so that a delivery that was cut short can be finished. */
export interface Intent {
  branch: string;
  checkout: string;
  gitDir: string;
  from: string;
  to: string;
  /** Shared files with uncommitted edits, from the project's folder. Git is made to pass over them. */
  edited: string[];
}

export function intentFile({ run }: UsersProject): string {
  return join(run.dir, 'delivery.json');
}

/** With the incoming version in the index already, a merge leaves the edited file alone. */
export async function stageFrom({ repo }: UsersProject, { checkout, edited }: Intent, commit: string): Promise<void> {
  if (edited.length === 0) return;
  const entries = await git(checkout, [
    '--literal-pathspecs',
    'ls-tree',
    '-z',
    commit,
    '--',
    ...edited.map((path) => repo.prefix + path),
  ]);
  await tryGit(checkout, ['update-index', '-z', '--index-info'], { input: entries });
}

/** Ends a delivery, whether or not the branch has moved. */
export async function settle(workspace: UsersProject, intent: Intent, moved: boolean): Promise<void> {
  const { repo, tracker } = workspace;
  if (!moved) await stageFrom(workspace, intent, intent.from);
  const shared = moved && intent.edited.length > 0 ? await sharedFilesOf(workspace, intent.from, intent.to) : [];
  for (const { path, base, changed } of shared.filter((file) => intent.edited.includes(file.path))) {
    const file = join(intent.checkout, repo.prefix, path);
    writeOrRemove(file, tracker?.carry(path, { base, changed, onto: readIfPresent(file) }));
  }
  rmSync(intentFile(workspace));
}

/** Tidies up after a delivery that a crash cut short, so that the next one can go through. */
export async function recoverDelivery(workspace: UsersProject): Promise<void> {
  const intent = readRecord<Intent>(intentFile(workspace));
  if (!intent) return;
  const { checkout, gitDir, branch, from, to } = intent;
  const headOf = async (): Promise<string | undefined> =>
    existsSync(checkout) ? resolveCommit(checkout, 'HEAD') : undefined;
  // Once the branch has moved, our merge has released the index, so a lock on it is someone else's.
  const names = ['HEAD.lock', 'ORIG_HEAD.lock', ...((await headOf()) === from ? ['index.lock'] : [])];
  const branchLock = join(workspace.repo.commonDir, 'refs', 'heads', `${branch}.lock`);
  await removeLocksLeftAt(intentFile(workspace), [...names.map((name) => join(gitDir, name)), branchLock]);
  const head = await headOf();
  if (head === from) await mendHalfMerge(intent, lstatSync(intentFile(workspace)).mtimeMs);
  if (head === from || head === to) await settle(workspace, intent, head === to);
  else rmSync(intentFile(workspace));
}

/** A merge that was killed has written some files, perhaps begun another, and not got to the index. */
async function mendHalfMerge({ checkout, from, to }: Intent, announced: number): Promise<void> {
  const changes = await changesBetween(checkout, from, to);
  const stats = (path: string): Stats | undefined => lstatIfPresent(join(checkout, path));
  const files = changes.filter(({ path }) => stats(path)?.isFile() && !path.includes('\n'));
  const hashed = await git(checkout, ['hash-object', '--stdin-paths'], {
    input: files.map(({ path }) => `${path}\n`).join(''),
  });
  const oids = hashed.split('\n');
  const arrived = [
    ...files.filter(({ oid }, index) => oids[index] === oid),
    ...changes.filter(({ kind, path }) => kind === 'deleted' && !stats(path)),
  ];
  const asInput = (some: { path: string }[]): { input: string } => ({
    input: some.map(({ path }) => `${path}\0`).join(''),
  });
  await tryGit(checkout, ['update-index', '--add', '--remove', '-z', '--stdin'], asInput(arrived));

  // Git removes a file before it writes it. These were clean when we began, and they hold nothing to lose.
  const isUnwritten = (found: Stats | undefined): boolean => !found || (found.size === 0 && found.mtimeMs >= announced);
  const unwritten = changes.filter((change) => !arrived.includes(change) && isUnwritten(stats(change.path)));
  for (const { path } of unwritten) rmSync(join(checkout, path), { force: true });
  await tryGit(checkout, ['checkout-index', '-q', '-u', '-z', '--stdin'], asInput(unwritten));
}
