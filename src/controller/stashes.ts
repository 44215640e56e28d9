import type { Event } from '../core/events.ts';
import { tryGit } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

/**
 * All worktrees share one stash list, so a `git stash pop` in one takes the user's entry.
 * The function returned reports the entries that have gone since it was last called, with the way to get them back.
 */
export function noteStashes(repo: Repository): () => Promise<Event[]> {
  let known = listStashes(repo);
  return async () => {
    const before = await known;
    known = listStashes(repo);
    const now = await known;
    const gone = before.filter((commit) => !now.includes(commit));
    return gone.map((commit) => ({
      type: 'noticed',
      text: `The stash ${commit.slice(0, 10)} left the stash list during the run. If that was not you, put it back.`,
      fix: `git stash store -m restored ${commit}`,
    }));
  };
}

async function listStashes({ top }: Repository): Promise<string[]> {
  const { out } = await tryGit(top, ['rev-list', '--walk-reflogs', 'refs/stash', '--']);
  return out.split('\n').filter(Boolean);
}
