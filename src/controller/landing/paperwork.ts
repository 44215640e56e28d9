import type { ActiveAttempt } from '../../attempt/active.ts';
import type { Engine } from '../../attempt/engine.ts';
import { withoutSetup, worktreeFor } from '../../attempt/worktree.ts';
import type { TaskPlan } from '../../core/run-plan.ts';
import type { Paperwork } from '../../journal/definition.ts';
import { isQuery } from '../../journal/paths.ts';
import { noticeOnce } from '../../journal/write.ts';
import { keepToPaperwork, takingWholeBoard, writePaperwork } from '../../landing/paperwork.ts';
import { UserError } from '../../problem.ts';
import type { ShellContext } from '../../verify/run-command.ts';
import type { Verifier } from '../../verify/verifier.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import type { Leased } from '../../worktree/worktree.ts';
/** What the landing of storyloop's own planning files works with, in place of the run's. */
export interface PaperworkSetting {
  worktree: Leased;
  workspace: Workspace;
  verifier: Verifier;
}

/** Gives the paperwork's task a worktree that holds the files, ready to land. */
export async function preparePaperwork(
  engine: Pick<Engine, 'state' | 'verifier' | 'currentTip' | 'journal'>,
  { task, stepState }: ActiveAttempt,
  paperwork: Paperwork,
  shell: ShellContext,
): Promise<PaperworkSetting> {
  const { verifier, worktree } = await lease(engine, task.plan, shell);
  const { tracker } = verifier.workspace;
  const workspace = { ...verifier.workspace, tracker: tracker && takingWholeBoard(tracker) };
  if (stepState.judged === 0) writePaperwork(paperwork, worktree);
  else await worktree.queue(() => keepToPaperwork(paperwork, workspace, worktree));
  return { worktree, workspace, verifier: { ...verifier, workspace } };
}

/**
 * A run has checked beforehand that setup works. `storyloop add` has not, and must work in a broken project too, so it
 * falls back to no setup.
 */
async function lease(
  engine: Pick<Engine, 'state' | 'verifier' | 'currentTip' | 'journal'>,
  plan: TaskPlan,
  shell: ShellContext,
): Promise<Omit<PaperworkSetting, 'workspace'>> {
  if (!isQuery(engine.verifier.workspace.run.id))
    return { verifier: engine.verifier, worktree: await worktreeFor(engine, plan, shell) };
  try {
    const worktree = await worktreeFor(engine, plan, shell);
    return { verifier: { ...engine.verifier, policy: 'baseline on failure' }, worktree };
  } catch (error) {
    if (!(error instanceof UserError) || shell.signal?.aborted) throw error;
    noticeOnce(
      engine.journal,
      "The project's setup fails, so this commit goes without the checks.",
      'storyloop doctor',
    );
    const verifier = withoutSetup(engine.verifier);
    return { verifier, worktree: await worktreeFor({ ...engine, verifier }, plan, shell) };
  }
}
