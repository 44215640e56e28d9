import { join } from 'node:path';
import type { ActiveAttempt } from '../attempt/active.ts';
import type { Engine } from '../attempt/engine.ts';
import { shellContext } from '../attempt/environment.ts';
import { worktreeFor } from '../attempt/worktree.ts';
import { hasWish, withWish } from '../bmad/story-changes.ts';
import { withStatedStatus } from '../bmad/story-edits.ts';
import type { Outcome } from '../core/events.ts';
import type { Change } from '../core/run-plan.ts';
import { changesBetween } from '../git/changes.ts';
import { revertStory } from '../landing/revert.ts';
import { readIfPresent } from '../system/read-file.ts';
import { today } from '../system/today.ts';
import { writeWhole } from '../system/write-file.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { snapshot } from '../worktree/snapshot.ts';
import type { Leased } from '../worktree/worktree.ts';

/**
 * Gives the worktree of a rework or an undo its starting point, unless it has that already. Returns the outcome of a
 * landing that cannot be tried, as the undo is in conflict.
 */
export async function prepareChange(
  engine: Pick<Engine, 'state' | 'workspace' | 'verifier' | 'currentTip'>,
  active: ActiveAttempt,
  change: Change,
): Promise<Outcome | undefined> {
  const { workspace } = engine;
  const { task, stepState } = active;
  const shell = shellContext(workspace.tracker, active);
  const worktree = await worktreeFor(engine, task.plan, shell);
  const landing = [...task.steps.values()].find(({ rule }) => rule.kind === 'land');
  return worktree.queue(async () => {
    if (change.kind === 'rework') {
      const builds = stepState !== landing && !stepState.rule.vouches && stepState.rule.access === 'write';
      if (builds && workspace.tracker) addWish(workspace.tracker, worktree, change);
      return undefined;
    }
    if (landing?.judged || landing?.merge) return undefined;
    const { base, setupTree = base } = worktree.record.lease;
    const { tree } = await snapshot(workspace, worktree);
    if ((await changesBetween(worktree.dir, setupTree, tree)).length === 0) {
      const names = task.plan.number ? [task.plan.number] : [];
      await revertStory(
        workspace,
        worktree,
        { key: change.story, names, date: today(), commits: change.commits },
        shell,
      );
    }
    const files = worktree.record.lease.conflicts;
    if (stepState !== landing || files.length === 0) return undefined;
    const reason = `Taking back ${change.story} conflicts with later changes, in ${files.join(', ')}.`;
    return { kind: 'gate failed', reason, merge: { files, tasks: [] } };
  });
}

function addWish(tracker: Tracker, { projectDir }: Leased, { story, title, wish }: Change & { kind: 'rework' }): void {
  const file = join(projectDir, tracker.storyFile(projectDir, story).path);
  const bytes = readIfPresent(file) ?? Buffer.from(`# ${title}\n`);
  if (hasWish(bytes.toString(), wish)) return;
  // The wish is written last, so that a crash before it makes all of this happen again.
  writeWhole(file, withStatedStatus(bytes, 'ready-for-dev'));
  tracker.setStatus(projectDir, story, 'ready-for-dev');
  writeWhole(file, withWish(readIfPresent(file) ?? bytes, wish, today()));
}
