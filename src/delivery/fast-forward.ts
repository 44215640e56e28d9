import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { changesBetween, type FileChange, statusOf } from '../git/changes.ts';
import { git, resolveCommit, tryGit } from '../git/git.ts';
import { type BranchTip, currentBranch, type Repository } from '../git/repository.ts';
import { readIfPresent } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import type { Obstacle } from './delivery.ts';
import type { UsersProject } from './intent.ts';
import { type Intent, intentFile, settle, stageFrom } from './intent.ts';

const OPERATIONS = ['MERGE_HEAD', 'BISECT_LOG', 'rebase-merge', 'rebase-apply'];
/** These are refs, so they are files only where refs are. */
const PICKS = ['REVERT_HEAD', 'CHERRY_PICK_HEAD'];
const STARTED_FROM = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];
const FAST_FORWARD = ['merge', '-q', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];

/** Fast-forwards the user's branch to `to`, and leaves all that they have not committed as it is. */
export async function fastForward(
  workspace: UsersProject,
  branch: string,
  user: BranchTip,
  to: string,
): Promise<Obstacle | undefined> {
  const { top } = workspace.repo;
  // Their commit may have been under test for minutes. After a reset, a fast-forward would bring back what they removed.
  if ((await resolveCommit(top, `refs/heads/${branch}`)) !== user.commit) return movedMeanwhile(branch);
  const obstacle = user.checkout
    ? await deliverInCheckout(workspace, branch, user, to)
    : await deliverToRef(workspace.repo, branch, to);
  if (obstacle || (await resolveCommit(top, `refs/heads/${branch}`)) === to) return obstacle;
  return {
    reason: `${branch} is not where it was moved to: another branch may have been checked out at that moment, and moved instead.`,
    fix: 'Look at `git reflog`, then: storyloop resume',
  };
}

/** Unlike `update-ref`, a fetch only fast-forwards, and refuses a branch that has been checked out meanwhile. */
async function deliverToRef({ top, commonDir }: Repository, branch: string, to: string): Promise<Obstacle | undefined> {
  if (isBeingRebased(commonDir, branch)) {
    return { reason: `A rebase or bisection of ${branch} is under way.`, fix: 'Finish it or abort it.' };
  }
  const options = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  const fetched = await tryGit(top, ['fetch', ...options, '.', `${to}:refs/heads/${branch}`]);
  return fetched.ok
    ? undefined
    : { reason: `git will not move ${branch}: ${fetched.error}`, fix: 'Finish what git is doing there.' };
}

/** git 2.34 would move such a branch, and the end of the rebase would move it back. */
function isBeingRebased(commonDir: string, branch: string): boolean {
  const home = join(commonDir, 'worktrees');
  const linked = existsSync(home) ? readdirSync(home).map((name) => join(home, name)) : [];
  return [commonDir, ...linked]
    .flatMap((gitDir) => STARTED_FROM.map((file) => readIfPresent(join(gitDir, file))?.toString().trim()))
    .some((name) => name === branch || name === `refs/heads/${branch}`);
}

async function deliverInCheckout(
  workspace: UsersProject,
  branch: string,
  { checkout, commit: from }: BranchTip,
  to: string,
): Promise<Obstacle | undefined> {
  const { repo, tracker } = workspace;
  const gitDir = checkout === repo.top ? repo.gitDir : await git(checkout, ['rev-parse', '--absolute-git-dir']);
  if (await isMidOperation(checkout, gitDir)) {
    return { reason: `A merge, rebase or the like is under way in ${checkout}.`, fix: 'Finish it or abort it.' };
  }
  const changes = await changesBetween(repo.top, from, to);
  const dirty = await dirtyAmong(checkout, changes);
  const edited = (tracker?.sharedFiles ?? []).filter((path) => dirty.get(repo.prefix + path) === ' M');
  // Git itself would refuse all of these but an unstaged deletion, which it undoes in silence.
  const inTheWay = [...dirty.keys()].filter((path) => !edited.includes(path.slice(repo.prefix.length)));
  if (inTheWay.length > 0) return uncommitted(inTheWay);

  const intent: Intent = { branch, checkout, gitDir, from, to, edited };
  writeRecord(intentFile(workspace), intent);
  await stageFrom(workspace, intent, to);
  const [now, head] = await Promise.all([currentBranch({ top: checkout }), resolveCommit(checkout, 'HEAD')]);
  const switched = now !== branch || head !== from;
  const merged = switched
    ? undefined
    : await tryGit(checkout, ['-c', `branch.${branch}.mergeOptions=`, ...FAST_FORWARD, to]);
  await settle(workspace, { ...intent, from: head ?? from }, merged?.ok === true);
  if (merged?.ok) return undefined;
  if (now === branch && !merged) return movedMeanwhile(branch);
  return {
    reason: merged ? `git will not move ${branch}: ${merged.error}` : `${branch} is no longer checked out.`,
    fix: 'Move the files that git names out of the way, or remove its lock file if no git command is running.',
  };
}

async function isMidOperation(checkout: string, gitDir: string): Promise<boolean> {
  const has = (name: string): boolean => existsSync(join(gitDir, name));
  const inTable = has('reftable') ? await Promise.all(PICKS.map((name) => resolveCommit(checkout, name))) : [];
  return [...OPERATIONS, ...PICKS].some(has) || inTable.some(Boolean);
}

async function dirtyAmong(checkout: string, changes: FileChange[]): Promise<Map<string, string>> {
  const paths = new Set(changes.map(({ path }) => path));
  // Several hundred paths would make the command line too long, and the status of the whole tree is then no slower.
  const entries = await statusOf(checkout, [], paths.size <= 200 ? [...paths] : []);
  const staged = await stagedAsDelivered(
    checkout,
    changes,
    entries.filter(({ code }) => code[1] === ' ').map(({ path }) => path),
  );
  return new Map(
    entries.filter(({ path }) => paths.has(path) && !staged.has(path)).map(({ path, code }) => [path, code]),
  );
}

/** What a delivery that was cut short has put in place already is not in the way. */
async function stagedAsDelivered(checkout: string, changes: FileChange[], paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const index = await git(checkout, ['ls-files', '-s', '-z']);
  const staged = new Map([...index.matchAll(/\d+ (\w+) 0\t([^\0]+)\0/g)].map(([, oid, path]) => [path, oid]));
  const same = changes.filter(({ path, kind, oid }) => staged.get(path) === (kind === 'deleted' ? undefined : oid));
  return new Set(same.map(({ path }) => path).filter((path) => paths.includes(path)));
}

function movedMeanwhile(branch: string): Obstacle {
  return { reason: `${branch} moved while the work was being delivered.`, fix: 'storyloop resume', isPassing: true };
}

function uncommitted(paths: string[]): Obstacle {
  return {
    reason: `You have uncommitted changes in files that the landed work also changes: ${someOf(paths.map(shellWord))}.`,
    fix: 'Commit or stash them.',
  };
}
