import type { RunState } from '../core/state.ts';
import { isUndone, listLandings } from '../delivery/landings.ts';
import type { Repository } from '../git/repository.ts';
import type { Problem } from '../problem.ts';
import { someOf } from '../text/lists.ts';

/** A run takes a story that it has landed for done. If that was undone since, the run would build its dependents on nothing. */
export async function checkUndoneNeeds(repo: Repository, state: RunState): Promise<Problem[]> {
  const waiting = [...state.open].filter(({ plan }) => plan.kind === 'story');
  const needed = [...new Set(waiting.flatMap(({ needs }) => needs))].filter((key) => state.tasks.get(key)?.commit);
  const landings = needed.length > 0 ? await listLandings(repo, ['HEAD']) : [];
  const undone = needed.filter((story) => isUndone(story, landings));
  return undone.map((story) => ({
    message: `${story} has been undone, and is needed by ${someOf(waiting.filter(({ needs }) => needs.includes(story)).map(({ plan }) => plan.key))}.`,
    fix: "A new run builds it again, and takes over this run's work: storyloop run",
  }));
}
