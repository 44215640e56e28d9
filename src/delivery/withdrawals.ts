import { storyKeyOf } from '../core/changes.ts';
import type { Event } from '../core/events.ts';
import { isWithdrawn, strandedTasks } from '../core/revisions.ts';
import type { RunState, Task } from '../core/state.ts';
import { changesBetween } from '../git/changes.ts';
import { git, isAncestor, resolveCommit, tryGit } from '../git/git.ts';
import { holdsChange } from '../git/holds-change.ts';
import type { Repository } from '../git/repository.ts';
import { updateRefs } from '../git/repository.ts';
import type { Journal } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import type { Tip } from '../landing/tip.ts';
import { unlessDamaged } from '../problem.ts';
import { shellWord } from '../text/plain.ts';
import { artifactCopies, carriesBoard } from '../worktree/artifact-copies.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { isCode } from '../worktree/workspace.ts';
import { workRef } from '../worktree/worktree.ts';
import { isUndone, listLandings } from './landings.ts';

// The user may take a delivered task off their branch, by a reset, a rebase or a revert. It is then not done.

/** Journals what has become of the delivered tasks, now that the user's branch is at `theirs`. */
export async function noteWithdrawals(workspace: Workspace, tip: Tip, journal: Journal, theirs: string): Promise<void> {
  const { repo } = workspace;
  const { state } = journal;
  const tasks = [...state.tasks.values()];
  const isMoved = theirs !== tip.delivered && theirs !== tip.landed;
  if (!isMoved && !tasks.some(isWithdrawn)) return;
  const added = [theirs, `^${tip.delivered}`];
  const [gone, reverts, landings] = await Promise.all([
    git(repo.top, ['rev-list', tip.delivered, `^${theirs}`, '--']),
    revertsIn(repo, added),
    listLandings(repo, added),
  ]);
  const isThere = (commit: string): Promise<boolean> =>
    holdsChange(repo.top, theirs, commit, (path) => isCode(workspace, path));
  const byTrailer = ({ plan }: Task): string | undefined => landings.find(({ key }) => key === plan.key)?.commit;
  const carrierOf = async (commit: string): Promise<string | undefined> =>
    (await isThere(commit)) ? commitWithChange(workspace, commit, theirs) : undefined;
  const commits: Record<string, string> = {};
  const events: Event[] = [];
  for (const task of tasks) {
    const { key } = task.plan;
    const commit = task.commit ?? (isWithdrawn(task) ? task.withdrawn : undefined);
    if (commit === undefined) continue;
    if (isWithdrawn(task)) {
      const carrier = await carrierOf(commit);
      // Some of its lines may have come back with another story. That is not the user putting it back.
      if (carrier && (byTrailer(task) || !(await isOthersLanding(repo, carrier, key))))
        events.push({ type: 'restored', task: key, commit: byTrailer(task) ?? carrier });
    } else if (gone.includes(commit)) {
      const now = byTrailer(task) ?? (await carrierOf(commit));
      if (now) commits[commit] = now;
      else
        events.push(
          withdrawal(key, commit, `Its commit ${commit.slice(0, 7)} is no longer on ${state.settings.branch}.`),
        );
    } else if (reverts.includes(commit.slice(0, 7)) && !(await isThere(commit))) {
      events.push(withdrawal(key, commit, `Its commit ${commit.slice(0, 7)} was reverted.`));
      // An undo has said what the user wants, unless another story still waits for this one.
      const isNeeded = [...state.open].some(({ plan, needs }) => plan.kind === 'story' && needs.includes(key));
      if (isUndone(storyKeyOf(task.plan), landings) && !isNeeded)
        events.push({ type: 'skipped', task: key, reason: 'It has been undone.' });
    }
  }
  for (const event of events) showOnIgnoredBoard(workspace, event, 'everywhere');
  journal.append(
    ...(Object.keys(commits).length > 0 ? [{ type: 'replayed' as const, commits, byUser: true }] : []),
    ...events,
  );
}

function withdrawal(task: string, commit: string, what: string): Event {
  const key = shellWord(task);
  const reason = `${what} To put it back: git cherry-pick ${commit.slice(0, 10)}\nTo go on without it: storyloop skip ${key}`;
  return { type: 'withdrawn', task, hold: { code: 'withdrawn', reason, fix: `storyloop retry ${key}` } };
}

/** The commit of `theirs` that last brought in a change which it holds. */
async function commitWithChange(workspace: Workspace, commit: string, theirs: string): Promise<string> {
  const { top } = workspace.repo;
  const counts = (path: string): boolean => isCode(workspace, path);
  const all = (await changesBetween(top, `${commit}^`, commit)).map(({ path }) => path);
  const paths = (all.some(counts) ? all.filter(counts) : all).slice(0, 200);
  const listed = await git(top, [
    '--literal-pathspecs',
    'rev-list',
    '--min-parents=1',
    theirs,
    `^${commit}^`,
    '--',
    ...paths,
  ]);
  const touching = listed.split('\n').filter(Boolean);
  for (const each of touching) if (!(await holdsChange(top, `${each}^`, commit, counts))) return each;
  return touching.at(-1) ?? theirs;
}

async function isOthersLanding(repo: Repository, commit: string, key: string): Promise<boolean> {
  const landings = await listLandings(repo, [`${commit}^!`]);
  return landings.length > 0 && !landings.some((landing) => landing.key === key);
}

/** Work that has landed on a withdrawn task, and is not delivered, must not arrive without it. */
export function holdBackDependents(workspace: Workspace, journal: Journal): Promise<void> {
  return holdBack(workspace, journal, strandedTasks(journal.state));
}

/** Opens landed tasks again. Each keeps its work, and has only to land once more. */
export async function holdBack(workspace: Workspace, journal: Journal, tasks: Task[]): Promise<void> {
  const { repo, run, pool } = workspace;
  for (const { plan, commit } of tasks) {
    // Giving back its worktree deletes the ref.
    await Promise.all(pool.returning);
    await updateRefs(repo, { [workRef(run.id, leaseName(run.id, plan))]: commit });
    const event: Event = { type: 'withdrawn', task: plan.key };
    showOnIgnoredBoard(workspace, event, 'at the tip');
    journal.append(event);
  }
}

/** A tracked board changes with the commits that are withdrawn or restored. An ignored one has to be edited. */
function showOnIgnoredBoard(workspace: Workspace, event: Event, where: 'everywhere' | 'at the tip'): void {
  const { run, tracker } = workspace;
  if (!tracker || !carriesBoard(workspace) || (event.type !== 'withdrawn' && event.type !== 'restored')) return;
  const { tip, base } = artifactCopies(run);
  for (const dir of where === 'everywhere' ? [tip, base, run.projectDir] : [tip]) {
    unlessDamaged(() => {
      if (event.type === 'restored') tracker.setStatus(dir, event.task, 'done');
      else if (tracker.statusOf(dir, event.task) === 'done') tracker.reopen(dir, event.task);
    });
  }
}

/**
 * For a run that is complete, and so has no refs: gives them back if the user has since rewritten or reverted any of its
 * commits, so that a controller can find out what is left. Returns whether it has.
 */
export async function reopenIfRewritten(repo: Repository, { plan, settings, tasks }: RunState): Promise<boolean> {
  const commits = [...tasks.values()].flatMap(({ commit }) => commit ?? []);
  if (commits.length === 0 || settings.branch === undefined) return false;
  const theirs = await resolveCommit(repo.top, `refs/heads/${settings.branch}`);
  const newest = await tryGit(repo.top, ['merge-base', '--independent', ...commits]);
  if (!theirs || !newest.ok) return false;
  const [last = ''] = newest.out.split('\n');
  const reverts = await revertsIn(repo, [theirs, `^${last}`]);
  if ((await isAncestor(repo.top, last, theirs)) && !commits.some((commit) => reverts.includes(commit.slice(0, 7))))
    return false;
  const { landed, delivered } = runRefs(plan.id);
  await updateRefs(repo, { [landed]: last, [delivered]: last });
  return true;
}

/** Whether the user has removed any commit that their branch had when the tip last followed it. */
export async function hasRewritten({ repo, delivered }: Tip, theirs: string): Promise<boolean> {
  return !(await isAncestor(repo.top, delivered, theirs));
}

/** As `hasRewritten`, but a revert counts too. */
export async function hasTakenAway(tip: Tip, theirs: string): Promise<boolean> {
  if (await hasRewritten(tip, theirs)) return true;
  return /\b[0-9a-f]{7,}\b/.test(await revertsIn(tip.repo, [theirs, `^${tip.delivered}`]));
}

/** The messages of those commits that say that they revert something. */
function revertsIn({ top }: Repository, revisions: string[]): Promise<string> {
  return git(top, ['log', '--no-show-signature', '--format=%B', '-i', '--grep=revert', ...revisions, '--']);
}
