import { existsSync } from 'node:fs';
import { isAncestor, tryGit } from '../git/git.ts';
import type { BranchTip } from '../git/repository.ts';
import { branchTip } from '../git/repository.ts';
import type { Journal } from '../journal/write.ts';
import { noticeOnce } from '../journal/write.ts';
import { deliverArtifacts, followArtifacts } from '../landing/artifacts.ts';
import type { Tip } from '../landing/tip.ts';
import { moveTip } from '../landing/tip.ts';
import { shellWord } from '../text/plain.ts';
import { artifactCopies, carriesBoard } from '../worktree/artifact-copies.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Delivery, Obstacle } from './delivery.ts';
import { fastForward } from './fast-forward.ts';
import type { Follow } from './follow.ts';
import { recoverDelivery } from './intent.ts';

/** Delivers by fast-forwarding a branch of the user's repository. */
export async function openBranchDelivery(
  workspace: Workspace,
  tip: Tip,
  journal: Journal,
  follow: Follow,
): Promise<Delivery> {
  const { repo } = workspace;
  await recoverDelivery(workspace);

  async function followUser(): Promise<(BranchTip & { branch: string }) | Obstacle> {
    const { branch } = journal.state.settings;
    const [user] = await Promise.all([
      branch === undefined ? undefined : branchTip(repo, branch),
      // Listing ignored files can be slow and this runs every few seconds, so it is done only for a run that carries
      // some.
      existsSync(artifactCopies(workspace.run).tip) && followArtifacts(workspace),
    ]);
    if (user && branch !== undefined) {
      if (await hasArrived(tip, branch)) await moveTip(tip, tip.landed, tip.landed);
      return (await follow(user.commit)) ?? { ...user, branch };
    }
    const reason =
      branch === undefined ? 'The run began on a detached HEAD.' : `The branch ${branch} was deleted or renamed.`;
    return { reason, fix: 'storyloop resume --branch NAME' };
  }

  async function deliverCommits(user: Awaited<ReturnType<typeof followUser>>): Promise<Obstacle | undefined> {
    if (tip.landed === tip.delivered) return undefined;
    if ('reason' in user) return (await isAncestor(repo.top, tip.landed, 'HEAD')) ? undefined : user;
    const obstacle = await fastForward(workspace, user.branch, user, tip.landed);
    if (!obstacle) await moveTip(tip, tip.landed, tip.landed);
    return obstacle;
  }

  return {
    follow: async () => void (await followUser()),
    async deliver(): Promise<Obstacle | undefined> {
      const user = await followUser();
      const obstacle = await deliverCommits(user);
      if (obstacle) return obstacle;
      for (const file of deliverArtifacts(workspace)) {
        noticeOnce(
          journal,
          `A story changed a file that had been edited meanwhile. That edit was kept, and the story's version is ${file}.`,
        );
      }
      // A tracked board stays on the branch that has the code. An ignored one shows the stories as done on every
      // branch.
      if (carriesBoard(workspace) && 'checkout' in user && user.checkout !== repo.top) {
        const text = `git ignores the sprint's files, so they show stories as done whose code is only on the branch ${user.branch}.`;
        const fix = journal.state.settings.pr
          ? 'Once the pull request is merged: git pull'
          : `git merge ${shellWord(user.branch)}`;
        noticeOnce(journal, text, fix);
      }
      return undefined;
    },
  };
}

/** A crash may have come between a delivery and our note of it, and the user may have reset the branch since. */
async function hasArrived({ repo, landed, delivered }: Tip, branch: string): Promise<boolean> {
  if (landed === delivered) return false;
  const past = await tryGit(repo.top, ['rev-list', '--walk-reflogs', '-50', `refs/heads/${branch}`, '--']);
  return past.out.includes(landed);
}
