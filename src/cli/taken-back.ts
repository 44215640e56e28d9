import { lockRepository, lockRun } from '../controller/locks.ts';
import { isComplete } from '../core/standing.ts';
import { holdBackDependents, noteWithdrawals, reopenIfRewritten } from '../delivery/withdrawals.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository, updateRefs } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { openJournal } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import { openTip } from '../landing/tip.ts';
import { reopenRun } from '../launch/reopen.ts';
import { collecting } from '../problem.ts';
import { refreshStateDocument } from '../views/state-document.ts';

/** Journals what the user has taken off their branch since the run's controller ended. A running controller does this itself. */
export async function noteTakenBack(run: RunPaths): Promise<void> {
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
    await noteWithdrawals(workspace, await openTip(repo, run.id, []), journal, theirs);
    await holdBackDependents(workspace, journal);
  } finally {
    // These refs still hold the commits that the user has removed. If they stayed, `pr` would push those.
    if (isReopened) await updateRefs(repo, { [landed]: undefined, [delivered]: undefined });
    journal.close();
    refreshStateDocument(run);
    unlockRun();
    unlockRepository();
  }
}
