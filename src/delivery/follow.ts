import { undelivered } from '../core/standing.ts';
import { hasOnlyLanding } from '../core/tasks.ts';
import { git } from '../git/git.ts';
import type { Journal } from '../journal/write.ts';
import { noticeOnce } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import type { Tip } from '../landing/tip.ts';
import { moveTip } from '../landing/tip.ts';
import { UserError } from '../problem.ts';
import type { Verifier } from '../verify/verifier.ts';
import type { Obstacle } from './delivery.ts';
import type { Replayed } from './replay.ts';
import { replay } from './replay.ts';
import { hasRewritten, hasTakenAway, holdBack, holdBackDependents, noteWithdrawals } from './withdrawals.ts';

/** Puts the run's tip on top of a commit, or says why it cannot. */
export type Follow = (commit: string) => Promise<Obstacle | undefined>;

/** The user may have done anything to their branch: committed, amended, rebased or reset it. */
export function followBranch(verifier: Verifier, tip: Tip, journal: Journal, signal: AbortSignal): Follow {
  /** The last replay that failed, which is not worth repeating until either side has moved. */
  let stuck: { between: string; obstacle: Obstacle } | undefined;

  let seen: string | undefined;

  const tryReplay = (commits: string[], onto: string): Promise<Replayed> =>
    replay(verifier, commits, onto, signal).catch(asFailure);

  return async (theirs) => {
    // A reset right after a delivery puts the branch back on the very commit that was seen last.
    const standing = `${theirs} ${tip.delivered}`;
    if (standing !== seen) await noteWithdrawals(verifier.workspace, tip, journal, theirs);
    seen = standing;
    await holdBackDependents(verifier.workspace, journal);
    const heldBack = [...journal.state.tasks.values()].flatMap(({ withdrawn }) => withdrawn ?? []);
    if (theirs === tip.delivered && heldBack.length === 0) return undefined;
    const owed = undelivered(journal.state).filter((task) => task.commit && !hasOnlyLanding(task));
    const between = `${theirs} ${tip.landed} ${heldBack} ${owed.length}`;
    if (stuck?.between === between) return stuck.obstacle;
    const all = await pendingCommits(tip, theirs);
    const pending = all.filter(({ commit }) => !heldBack.includes(commit));
    const isOnTop = pending[0]?.parent === theirs || theirs === tip.delivered;
    if (theirs === tip.landed || (isOnTop && pending.length === all.length))
      return void (await moveTip(tip, tip.landed, theirs));

    // With nothing to replay, this only checks the user's commit. Agents that began on failing tests would undo the user's work.
    const commits = pending.map(({ commit }) => commit);
    const replayed = await tryReplay(commits, theirs);
    if ('tip' in replayed) {
      await moveTip(tip, replayed.tip, theirs);
      if (pending.length > 0) journal.append({ type: 'replayed', commits: replayed.commits });
      return undefined;
    }

    // The usual remedy is a merge, which would bring back what the user has taken away. A story that they want built
    // anew would also find its old code in the tip. So the tasks land again, on the user's commit if that is sound.
    const isAllOwed = commits.length > 0 && commits.every((commit) => owed.some((task) => task.commit === commit));
    const canLandAgain = !signal.aborted && isAllOwed && (await hasTakenAway(tip, theirs));
    const theirsAlone = canLandAgain ? await tryReplay([], theirs) : undefined;
    if (signal.aborted)
      return { reason: 'The run was stopped before your latest commits were tested.', fix: 'storyloop resume' };
    if (theirsAlone && 'tip' in theirsAlone) {
      await holdBack(verifier.workspace, journal, owed);
      return void (await moveTip(tip, theirs, theirs));
    }
    const obstacle = theirsAlone
      ? askToMend(theirs, theirsAlone.failure)
      : await askToMerge(tip, theirs, replayed.failure);
    stuck = { between, obstacle };
    if (pending.length === 0) {
      const text = `The run goes on without your commit ${theirs.slice(0, 7)}. ${replayed.failure.split('\n')[0]}`;
      noticeOnce(journal, text, 'Mend it and commit. Landed work is delivered once the tests pass with it.');
    }
    return obstacle;
  };
}

function askToMend(theirs: string, failure: string): Obstacle {
  return {
    reason: `Your commit ${theirs.slice(0, 7)} fails the checks. ${failure}`,
    fix: 'Mend it and commit. The landed work is then put on top of it.',
  };
}

async function askToMerge(tip: Tip, theirs: string, failure: string): Promise<Obstacle> {
  const isRewritten = await hasRewritten(tip, theirs);
  const caution = isRewritten ? 'A merge also brings back what you have reset or amended away. ' : '';
  return {
    reason: `The landed commits cannot be put on top of yours. ${caution}${failure}`,
    fix: `git merge ${runRefs(tip.run).landed}`,
  };
}

/**
 * The landed commits that are not delivered. They are replayed rather than merged, since a merge would bring back what
 * the user has amended or reset away.
 */
async function pendingCommits(
  { repo, landed, delivered }: Tip,
  theirs: string,
): Promise<{ commit: string; parent: string }[]> {
  const listed = await git(repo.top, ['rev-list', '--reverse', '--parents', landed, `^${delivered}`, `^${theirs}`]);
  return [...listed.matchAll(/^(\w+) (\w+)/gm)].map(([, commit = '', parent = '']) => ({ commit, parent }));
}

function asFailure(error: unknown): Replayed {
  if (error instanceof UserError) return { failure: error.message };
  throw error;
}
