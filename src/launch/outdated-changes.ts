import { storyKeyOf } from '../core/changes.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import { isUndone, listLandings } from '../delivery/landings.ts';
import { openRepository } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import { sendRequest } from '../journal/inbox.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { Reading } from '../journal/read.ts';
import { UserError } from '../problem.ts';
import { shellWord } from '../text/plain.ts';

export async function dropOutdatedChanges(run: RunPaths, reading: Reading): Promise<void> {
  const open = [...reading.state.open].map(({ plan }) => plan);
  for (const { key } of await outdatedAmong(run, open))
    await sendRequest(run, { type: 'skipped', task: key, reason: 'Its story has been undone.' }, reading);
}

/** An answer or a retry would be accepted, and then dropped with its task. */
export async function refuseIfOutdated(run: RunPaths, plan: TaskPlan): Promise<void> {
  if ((await outdatedAmong(run, [plan])).length === 0) return;
  const story = storyKeyOf(plan);
  throw new UserError({
    message: `${plan.key} cannot go on, as another run has undone ${story}.`,
    fix: `To build the story again: storyloop run ${shellWord(story)}`,
  });
}

/**
 * The reworks and undos of stories that another run has undone. To land such a rework would bring its story back, as
 * done, and such an undo would take back the story that has been built again since.
 */
async function outdatedAmong(run: RunPaths, plans: TaskPlan[]): Promise<TaskPlan[]> {
  const changes = plans.filter(({ change }) => change);
  if (changes.length === 0) return [];
  const repo = await openRepository(run.projectDir);
  const landings = await listLandings(repo, ['HEAD']);
  const since = await listLandings(repo, ['HEAD', `^${readDefinition(run).start}`]);
  return changes.filter((plan) =>
    plan.change?.kind === 'undo'
      ? since.some((landed) => landed.key === plan.key && landed.run !== run.id)
      : isUndone(storyKeyOf(plan), landings),
  );
}
