import { join } from 'node:path';
import type { Event } from '../core/events.ts';
import type { Repository } from '../git/repository.ts';
import { readIfPresent } from '../system/read-file.ts';

/**
 * All worktrees share one stash list, so a `git stash pop` in one takes the user's entry.
 * The function returned reports the entries that have gone since it was last called, with the way to get them back.
 */
export function noteStashes(repo: Repository): () => Event[] {
  let known = listStashes(repo);
  return () => {
    const now = listStashes(repo);
    const gone = known.filter((commit) => !now.includes(commit));
    known = now;
    return gone.map((commit) => ({
      type: 'noticed',
      text: `The stash ${commit.slice(0, 10)} left the stash list during the run. If that was not you, put it back.`,
      fix: `git stash store -m restored ${commit}`,
    }));
  };
}

function listStashes({ commonDir }: Repository): string[] {
  const log = readIfPresent(join(commonDir, 'logs', 'refs', 'stash'))?.toString() ?? '';
  return [...log.matchAll(/^\w+ (\w+) /gm)].map(([, commit = '']) => commit);
}
