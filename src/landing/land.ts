import type { Remark } from '../core/terms.ts';
import type { Judged } from '../gates/check.ts';
import { isAncestor } from '../git/git.ts';
import { someOf } from '../text/lists.ts';
import type { Finished } from '../tracker/tracker.ts';
import { workspaceFor } from '../verify/agents-worktree.ts';
import { withoutOutputs } from '../verify/outputs.ts';
import type { ShellContext } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { verifyWork } from '../verify/verify-work.ts';
import { checkHygiene } from '../worktree/hygiene.ts';
import { keepLeftOut, listLeftOut } from '../worktree/left-out.ts';
import { checkOut, snapshot } from '../worktree/snapshot.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { codeOnly } from '../worktree/workspace.ts';
import type { Leased, Snapshot } from '../worktree/worktree.ts';
import { prepareToLandArtifacts } from './artifacts.ts';
import { commitStaged } from './commit.ts';
import { asMerge, tryMerge } from './merge.ts';
import { settleLockfiles } from './settle-lockfiles.ts';
import { markDone, openTasks } from './story.ts';
import type { Tip } from './tip.ts';
import { advance, findLanded } from './tip.ts';
import type { Trial } from './trial.ts';
import { tryOnTip } from './trial.ts';

/** The work that is to become a commit. */
export interface Landing {
  worktree: Leased;
  /** The task's, for the commit's trailer. */
  key: string;
  message: string;
  /** The line of the board that is the task's own, and what its landing finishes there. */
  boardKey: string | undefined;
  finished: Finished | undefined;
  /** A story is committed even if it has changed nothing. Other tasks are not. */
  isStory: boolean;
  /** The work had code before a conflict was resolved, and must still have some. */
  mustKeepCode: boolean;
  /**
   * Called just before the tip moves. Throwing calls the landing off, and the worktree is then restored as after a
   * crash.
   */
  confirm?(): Promise<void>;
  /** The story's gates have held it to its tasks, so none may be open. */
  mustFinishTasks?: boolean;
  /** The commit that it merges into the tip. Its work is then only what it takes to make the two fit. */
  merges?: string;
}

export type Setback =
  | { kind: 'conflict' }
  | { kind: 'no code left' }
  | { kind: 'tasks open'; tasks: string[] }
  | { kind: 'checks failed' }
  | { kind: 'refused'; by: 'pre-commit' | 'commit-msg' | 'git'; output: string };

/** After a setback the work is still on the tip, and the caller keeps or abandons `trial`. */
export type LandingResult = { checks: Judged[]; tree?: string } & (
  | { kind: 'landed'; commit: string | undefined; remarks: Remark[] }
  | (Setback & { trial: Trial })
);

type Tried = { checks: Judged[]; tree?: string } & ({ kind: 'committed'; commit: string | undefined } | Setback);

/** Turns a task's work into one commit on the tip. The caller has its turn in the queues of the tip and of the worktree. */
export async function land(
  verifier: Verifier,
  tip: Tip,
  landing: Landing,
  shell: ShellContext,
): Promise<LandingResult> {
  const { workspace } = verifier;
  const { worktree, boardKey, finished } = landing;
  const landArtifacts = await prepareToLandArtifacts(workspace, worktree, finished);
  const sides = landing.merges === undefined ? undefined : { tip: tip.landed, theirs: landing.merges };
  const trial = await (sides
    ? tryMerge(workspace, worktree, sides, shell)
    : tryOnTip(workspace, worktree, tip.landed, boardKey, finished));
  if (!sides) trial.conflicts = await settleLockfiles(workspace, worktree, trial.conflicts, shell);
  const tried: Tried =
    trial.conflicts.length + trial.clashes.length > 0
      ? { kind: 'conflict', checks: [] }
      : await checkAndCommit(verifier, landing, trial, shell);
  if (tried.kind !== 'committed') return { ...tried, trial };

  await landing.confirm?.();
  const remarks = await keepWhatIsLeftOut(workspace, worktree);
  const commit = sides && tried.commit ? await asMerge(worktree.dir, tried.commit, sides) : tried.commit;
  if (commit) await advance(tip, commit);
  landArtifacts();
  return { ...tried, kind: 'landed', commit, remarks };
}

/** Finishes a landing that was cut off after its commit, and returns that commit. Undefined if there is still work to land. */
export async function finishCutOffLanding(
  workspace: Workspace,
  tip: Tip,
  { worktree, key, finished }: Landing,
): Promise<string | undefined> {
  const commit = await findLanded(tip, workspace.start, key);
  if (!commit) return undefined;
  // A person may have sent the task back to an agent, not knowing that it had landed.
  const isBuiltOn = await isAncestor(worktree.dir, commit, worktree.record.lease.base);
  if (isBuiltOn && codeOnly(workspace, (await snapshot(workspace, worktree)).changes).length > 0) return undefined;
  (await prepareToLandArtifacts(workspace, worktree, finished))();
  return commit;
}

async function checkAndCommit(
  verifier: Verifier,
  landing: Landing,
  { formerTree }: Trial,
  shell: ShellContext,
): Promise<Tried> {
  const { workspace } = verifier;
  const { worktree, boardKey: key = landing.key } = landing;
  const tasks = landing.mustFinishTasks ? openTasks(workspace, worktree, key) : [];
  if (tasks.length > 0) return { kind: 'tasks open', tasks, checks: [] };
  if (landing.isStory) markDone(workspace, worktree, key);
  const now = await snapshot(workspace, worktree);
  const { tree } = now;
  if (landing.mustKeepCode && codeOnly(workspace, now.changes).length === 0)
    return { kind: 'no code left', checks: [], tree };
  if (now.changes.length === 0 && !landing.isStory && !landing.merges && now.unfit.length === 0)
    return { kind: 'committed', commit: undefined, checks: [], tree };
  let checks = await check(verifier, worktree, { ...now, formerTree }, shell);
  if (!allPass(checks)) return { kind: 'checks failed', checks, tree };

  const made = await commitStaged(await workspaceFor(workspace, worktree), worktree, landing, shell);
  if ('refusedBy' in made) return { kind: 'refused', by: made.refusedBy, output: made.output, checks, tree };
  if (made.tree !== tree) {
    // A hook has rewritten files, and what it made has not been checked.
    await checkOut(worktree, made.commit, { detached: true });
    checks = await check(verifier, worktree, { ...(await snapshot(workspace, worktree)), tree: made.tree }, shell);
  }
  return allPass(checks)
    ? { kind: 'committed', commit: made.commit, checks, tree: made.tree }
    : { kind: 'checks failed', checks, tree: made.tree };
}

async function check(
  verifier: Verifier,
  worktree: Leased,
  now: Snapshot & { formerTree?: string },
  shell: ShellContext,
): Promise<Judged[]> {
  const committable: Judged = { name: 'committable', verdict: await checkHygiene(verifier.workspace, worktree, now) };
  if (verifier.policy === 'never' || !committable.verdict.ok) return [committable];
  return [
    committable,
    {
      name: 'verify',
      verdict: await verifyWork(verifier, worktree, { tree: now.tree, formerTree: now.formerTree, exact: true }, shell),
    },
  ];
}

function allPass(checks: Judged[]): boolean {
  return checks.every(({ verdict }) => verdict.ok);
}

/** The worktree is about to be cleaned for another task. */
async function keepWhatIsLeftOut(workspace: Workspace, worktree: Leased): Promise<Remark[]> {
  const paths = withoutOutputs(workspace.run, await listLeftOut(workspace, worktree));
  if (paths.length === 0) return [];
  const folder = keepLeftOut(workspace.pool.dir, worktree, paths);
  return [{ kind: 'left out', text: `Not in the commit: ${someOf(paths)}. Copies are in ${folder}.` }];
}
