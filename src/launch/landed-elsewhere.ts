import type { Landed } from '../delivery/landings.ts';
import { branchesWith, landedElsewhere, listLandings } from '../delivery/landings.ts';
import { fileAt } from '../git/git.ts';
import { holdsChange } from '../git/holds-change.ts';
import type { Repository } from '../git/repository.ts';
import type { Plan, PlannedStory } from '../plan/plan.ts';
import { isFinished, isRunnable } from '../plan/runnable.ts';
import type { Problem } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import { someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { isCode } from '../worktree/workspace.ts';

/**
 * The stories that an earlier run has landed on another branch. Here they would be built and paid for again.
 * A board that git ignores is the same on every branch, so it shows them as done, and others would be built without them.
 */
export async function checkLandedElsewhere(
  repo: Repository,
  tracker: Tracker,
  plan: Plan,
  start: string,
): Promise<Problem[]> {
  const elsewhere = await landedElsewhere(repo, start);
  if (elsewhere.size === 0) return [];
  const toRun = plan.stories.filter(isRunnable);
  const doubted = (await isBoardIgnored(repo, tracker, start)) ? await doneElsewhere(repo, plan, toRun, start) : [];
  const missing: (Landed & { branch: string })[] = [];
  for (const landed of [...toRun.map(({ key }) => key), ...doubted].flatMap((key) => elsewhere.get(key) ?? [])) {
    const [branch] = await branchesWith(repo, landed.commit);
    const isCodeHere = (path: string): boolean => isCode({ repo, tracker }, path);
    if (branch && !(doubted.includes(landed.key) && (await holdsChange(repo.top, start, landed.commit, isCodeHere))))
      missing.push({ ...landed, branch });
  }
  return [...groupBy(missing, ({ branch }) => branch)].map(([branch, group]) => {
    const keys = group.map(({ key }) => key);
    const [is, it] = keys.length === 1 ? ['is', 'it'] : ['are', 'them'];
    const redo = keys.some((key) => doubted.includes(key))
      ? `To build ${it} again here, set ${it} to backlog on the board and add --redo. That flag alone goes on without ${it}.`
      : `To build ${it} again here, add --redo.`;
    return {
      message: `${someOf(keys)} ${is} on the branch ${branch} already, and not on this one.`,
      fix: `Take ${it}: git merge ${shellWord(branch)}\n       ${redo}`,
    };
  });
}

async function isBoardIgnored({ top, prefix }: Repository, { layout }: Tracker, start: string): Promise<boolean> {
  return (await fileAt(top, start, prefix + layout.board)) === undefined;
}

/** The finished stories that are selected, needed or come before one to run, less those that have landed here too. */
async function doneElsewhere(
  repo: Repository,
  { stories, sprint }: Plan,
  toRun: PlannedStory[],
  start: string,
): Promise<string[]> {
  const here = new Set((await listLandings(repo, [start])).map(({ key }) => key));
  const matter = new Set([...stories.map(({ key }) => key), ...toRun.flatMap(({ needs }) => needs)]);
  const last = sprint.stories.findLastIndex(({ key }) =>
    toRun.some((story) => story.key === key && story.source.kind === 'order'),
  );
  return sprint.stories
    .filter((story, index) => isFinished(story) && (matter.has(story.key) || index < last) && !here.has(story.key))
    .map(({ key }) => key);
}
