import { pullTasks, unpushed } from '../core/pull-request.ts';
import { fetchBranch, pushCommit } from '../forge/git/push.ts';
import { ForgeError } from '../forge/result.ts';
import { git, isAncestor } from '../git/git.ts';
import { runRefs } from '../landing/refs.ts';
import { shellWord } from '../text/plain.ts';
import { blocked, IDLE, type Next, type PullContext, thenResume } from './context.ts';
import { addPullTask } from './tasks.ts';

/** Where the remote's branches are fetched to. */
export function fetchedRefs(run: string): { head: string; base: string } {
  const { all } = runRefs(run);
  return { head: `${all}remote-head`, base: `${all}remote-base` };
}

/**
 * Brings the remote's branch to what has been delivered here, or returns what has to happen first. `seenHead` is
 * where the forge has that branch. Only delivered commits are pushed, as the others may yet be put on top of the user's.
 */
export async function pushDelivered(context: PullContext, seenHead: string | undefined): Promise<Next | undefined> {
  const { journal, tip, connection, branch } = context;
  const { pushed } = journal.state.pull;
  const commit = tip.delivered;
  const added = unpushed(journal.state).flatMap(({ delivered, plan }) => (delivered ? plan.key : []));
  if (commit === pushed?.commit && added.length === 0 && (seenHead ?? commit) === commit) return undefined;

  const fetched = await fetchBranch(connection, { branch, ref: fetchedRefs(tip.run).head, from: 'push-url' });
  if (fetched.kind !== 'fetched' && fetched.kind !== 'no-branch') throw new ForgeError(fetched);
  const theirs = fetched.kind === 'fetched' ? fetched.commit : undefined;
  if (theirs !== commit) {
    const next = pushed && (await checkNothingTakenBack(context, { pushed: pushed.commit, ours: commit, theirs }));
    if (next) return next;
    if (theirs && !(await isAncestor(tip.repo.top, theirs, commit))) return mergeIn(context, theirs, branch);
    const result = await pushCommit(connection, commit, branch);
    if (result.kind === 'others-pushed') return { kind: 'wait', on: `a pause in the pushes of others to ${branch}` };
    if (result.kind !== 'pushed') throw new ForgeError(result);
  }
  if (commit !== pushed?.commit || added.length > 0)
    journal.append({ type: 'pushed', commit, tasks: [...(pushed?.tasks ?? []), ...added] });
  return undefined;
}

/** A push or a merge would bring back what a person has removed, on the remote or here. */
async function checkNothingTakenBack(
  { tip, connection, branch }: PullContext,
  { pushed, ours, theirs }: { pushed: string; ours: string; theirs: string | undefined },
): Promise<Next | undefined> {
  const [remote, name] = [connection.remote, branch].map(shellWord);

  if (theirs === undefined) {
    const fix = `For another pull request: storyloop pr --branch NAME\nOr put it back: git push ${remote} ${name}`;
    return blocked(`The branch ${branch} was deleted on ${connection.remote}.`, fix);
  }
  // A rebase that keeps every change has taken nothing back.
  const lacksPushed = async (commit: string): Promise<boolean> =>
    (await git(tip.repo.top, ['rev-list', '--cherry-pick', '--right-only', '--no-merges', `${commit}...${pushed}`])) !==
    '';
  const [here, there] = [await lacksPushed(ours), await lacksPushed(theirs)];
  if (here === there) return undefined;
  const where = here ? 'here' : `on ${connection.remote}`;
  return blocked(
    `Commits that were pushed have been changed or taken off ${branch} ${where}, and storyloop never force-pushes.`,
    thenResume(
      `To keep your version: git push --force-with-lease ${remote} ${name}\nTo keep the remote's: git fetch ${remote} && git branch -f ${name} ${remote}/${name}`,
    ),
  );
}

/** For a pull request that conflicts with its base. */
export async function mergeBase(context: PullContext, base: string, remote: string): Promise<Next> {
  const { tip, connection } = context;
  const wanted = { branch: base, ref: fetchedRefs(tip.run).base, from: 'fetch-url' } as const;
  const fetched = await fetchBranch({ ...connection, remote }, wanted);
  if (fetched.kind === 'no-branch') return { kind: 'wait', on: `the branch ${base}, which ${remote} does not have` };
  if (fetched.kind !== 'fetched') throw new ForgeError(fetched);
  if (await isAncestor(tip.repo.top, fetched.commit, tip.delivered))
    return { kind: 'wait', on: `GitHub to see that ${base} is merged in` };
  return mergeIn(context, fetched.commit, base);
}

function mergeIn(context: PullContext, commit: string, from: string): Next {
  const merges = pullTasks(context.journal.state, 'merge');
  if (merges.some(({ end, delivered }) => !end || (end.kind === 'done' && !delivered))) return IDLE;
  const earlier = merges.findLast(({ plan }) => plan.pull.commit === commit);
  const what = from === context.branch ? `what others have pushed to ${from}` : from;
  if (earlier?.end?.kind === 'skipped') {
    const reason = `The pull request needs a merge of ${what}, and ${earlier.plan.key} was skipped.`;
    return blocked(reason, `storyloop retry ${earlier.plan.key}`);
  }
  addPullTask(context, { title: `Merge ${what}`, pull: { kind: 'merge', commit, from } });
  return IDLE;
}
