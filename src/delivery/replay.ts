import { fileAt, git, tryGit } from '../git/git.ts';
import { applyCommit, type SharedFile } from '../landing/apply.ts';
import { unattributed } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { verify } from '../verify/verify.ts';
import { withSpare } from '../worktree/lease.ts';
import { snapshot } from '../worktree/snapshot.ts';
import type { Workspace } from '../worktree/workspace.ts';

export type Replayed = { tip: string; commits: Record<string, string> } | { failure: string };

/** Puts landed commits on top of the user's, and checks each new commit, or with none the user's own. It moves no ref. */
export async function replay(
  verifier: Verifier,
  pending: string[],
  onto: string,
  signal: AbortSignal,
): Promise<Replayed> {
  const { workspace, policy } = verifier;
  const replayed = pending.length > 0 ? await pickOnto(workspace, pending, onto, signal) : { tip: onto, commits: {} };
  if ('failure' in replayed || policy !== 'baseline first') return replayed;
  let base = onto;
  for (const commit of new Set([...Object.values(replayed.commits), replayed.tip])) {
    const verdict = await verify(verifier, { tree: commit, base, exact: true }, unattributed(workspace.run, signal));
    if (!verdict.ok) return { failure: verdict.evidence };
    base = commit;
  }
  return replayed;
}

function pickOnto(workspace: Workspace, pending: string[], onto: string, signal: AbortSignal): Promise<Replayed> {
  return withSpare(workspace, onto, async (worktree) => {
    const commits: Record<string, string> = {};
    let tip = onto;
    for (const commit of pending) {
      const shared = await sharedFilesOf(workspace, `${commit}^`, commit);
      const { conflicts } = await applyCommit(workspace, worktree, commit, shared, (path, versions) =>
        workspace.tracker?.carry(path, versions),
      );
      if (conflicts.length > 0) return { failure: `They conflict in ${conflicts.join(', ')}.` };
      await snapshot(workspace, worktree);
      // Nothing is left of a commit that the user has picked or squashed onto their branch themselves.
      const isThereAlready =
        (await isSame(worktree.dir, '--cached', tip)) && !(await isSame(worktree.dir, `${commit}^`, commit));
      if (!isThereAlready) {
        const options = { signal, timeoutMs: workspace.config.verifyTimeoutMs };
        const made = await tryGit(worktree.dir, ['commit', '-q', '--allow-empty', '-C', commit], options);
        if (!made.ok) return { failure: `git cannot commit: ${made.error}` };
      }
      tip = await git(worktree.dir, ['rev-parse', 'HEAD']);
      commits[commit] = tip;
    }
    return { tip, commits };
  });
}

async function isSame(cwd: string, ...sides: string[]): Promise<boolean> {
  return (await tryGit(cwd, ['diff', '--quiet', '--no-ext-diff', ...sides, '--'])).ok;
}

/** The tracked shared files in two commits. */
export async function sharedFilesOf(
  { repo, tracker }: Pick<Workspace, 'repo' | 'tracker'>,
  from: string,
  to: string,
): Promise<SharedFile[]> {
  const files = await Promise.all(
    (tracker?.sharedFiles ?? []).map(async (path) => {
      const [base, changed] = await Promise.all(
        [from, to].map((commit) => fileAt(repo.top, commit, repo.prefix + path)),
      );
      return { path, base, changed };
    }),
  );
  return files.filter(({ changed }) => changed !== undefined);
}
