import { lockRepository, lockRun } from '../controller/locks.ts';
import { isComplete, undelivered } from '../core/standing.ts';
import { hasOnlyLanding } from '../core/tasks.ts';
import {
  hasTakenAway,
  holdBack,
  holdBackDependents,
  noteWithdrawals,
  reopenIfRewritten,
} from '../delivery/withdrawals.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository, updateRefs } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { openJournal } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import { openTip } from '../landing/tip.ts';
import { findEarlierRuns, owingRun } from '../launch/earlier-runs.ts';
import { reopenRun } from '../launch/reopen.ts';
import { collecting } from '../problem.ts';
import { refreshStateDocument } from '../views/state-document.ts';

/**
 * A new run takes over the tip of one with undelivered work, and must not get a story with it that the user has since taken
 * back. In that case the undelivered tasks are opened again, and are taken over as any unfinished work is. Returns their keys.
 */
export async function noteTakenBackBeforeRun(projectDir: string): Promise<string[]> {
  // The new run's own checks will say what is wrong with the repository.
  const earlier = await collecting([], async () => findEarlierRuns(await openRepository(projectDir), projectDir));
  const owing = earlier && owingRun(earlier, ({ running }) => running.size === 0);
  if (!owing) return [];
  await noteTakenBack(owing.run, { isTakenOver: true });
  const { tasks } = readJournal(owing.run.journal).state;
  return undelivered(owing.state).flatMap(({ plan: { key } }) => (tasks.get(key)?.end ? [] : key));
}

/** Journals what the user has taken off their branch since the run's controller ended. A running controller does this itself. */
export async function noteTakenBack(run: RunPaths, { isTakenOver = false } = {}): Promise<void> {
  const repo = await openRepository(run.projectDir);
  const unlockRepository = await collecting([], () => lockRepository(repo));
  if (!unlockRepository) return;
  const unlockRun = await lockRun(run);
  const journal = openJournal(readJournal(run.journal));
  const { state } = journal;
  const { landed, delivered } = runRefs(run.id);
  const isReopened = isComplete(state) && (await reopenIfRewritten(repo, state));
  try {
    const theirs = state.settings.branch && (await resolveCommit(repo.top, `refs/heads/${state.settings.branch}`));
    if (!theirs || !(await resolveCommit(repo.top, landed))) return;
    const { workspace } = await reopenRun(repo, run, readDefinition(run));
    const tip = await openTip(repo, run.id, []);
    await noteWithdrawals(workspace, tip, journal, theirs);
    await holdBackDependents(workspace, journal);
    const owed = undelivered(state).filter(({ commit }) => commit);
    const hasLostStory = [...state.tasks.values()].some((task) => task.withdrawn || task.startedOver);
    if (isTakenOver && hasLostStory && !owed.some(hasOnlyLanding) && (await hasTakenAway(tip, theirs)))
      await holdBack(workspace, journal, owed);
  } finally {
    // These refs still hold the commits that the user has removed. If they stayed, `pr` would push those.
    if (isReopened) await updateRefs(repo, { [landed]: undefined, [delivered]: undefined });
    journal.close();
    refreshStateDocument(run);
    unlockRun();
    unlockRepository();
  }
}
