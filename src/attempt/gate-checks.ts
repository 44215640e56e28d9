import { isSameStack } from '../core/ahead.ts';
import { mayDeferChecks } from '../core/send-back.ts';
import type { Verdict } from '../gates/check.ts';
import { isBuiltIn } from '../loop/loop.ts';
import { someOf } from '../text/lists.ts';
import { altersTests } from '../verify/old-tests.ts';
import { findPass } from '../verify/passes.ts';
import type { ShellContext } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { verify } from '../verify/verify.ts';
import { checksOf, remarksOnLeftOut, verifyWork } from '../verify/verify-work.ts';
import { codeOnly } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { AttemptChanges } from './changes.ts';
import type { Engine } from './engine.ts';

// The `verify` of a step's gate.

/** Runs the project's checks on the work, or leaves them to run beside the review if they can. */
export async function verifyAtGate(
  engine: Pick<Engine, 'journal' | 'verifier'>,
  active: ActiveAttempt,
  { worktree, now }: AttemptChanges,
  shell: ShellContext,
): Promise<Verdict> {
  const { verifier } = engine;
  const { workspace } = verifier;
  const { attempt, task, step, stepState } = active;
  const change = { tree: now.tree, base: worktree.record.lease.base, changes: codeOnly(workspace, now.changes) };
  // Only built-in steps defer the checks. A user who puts `verify` in a step of their own means it to pass only once
  // they have.
  const defers = isBuiltIn(step) && !attempt.byHand && workspace.config.verifyBeside && mayDeferChecks(task, stepState);
  // The reviewer has to judge any change to existing tests, so such work is checked before the review begins.
  const alters = (defers || task.base?.on.length) && (await altersTests(workspace.repo.top, change));
  if (defers && !alters && (await checksOf(verifier, worktree)).checks.length > 0)
    return { ok: true, deferred: true, remarks: await remarksOnLeftOut(workspace, worktree) };

  if (!(await findPass(workspace, now.tree, false))) freeJob(engine, active);
  // The tests that no longer run are found by comparing with a pass of the base.
  if (alters) await layersPass(verifier, active, shell);
  return verifyOnBase(verifier, active, { worktree, tree: now.tree }, shell);
}

export function freeJob({ journal, verifier }: Pick<Engine, 'journal' | 'verifier'>, { attempt }: ActiveAttempt): void {
  if (verifier.workspace.config.verifyBeside && attempt.jobFreedAt === undefined)
    journal.append({ type: 'job-freed', attempt: attempt.id });
}

/** A failure is not the story's if the unlanded work under it fails without it. */
export async function verifyOnBase(
  verifier: Verifier,
  active: ActiveAttempt,
  { worktree, tree }: { worktree: Leased; tree: string },
  shell: ShellContext,
): Promise<Verdict> {
  const { attempt, task } = active;
  const verdict = await verifyWork(verifier, worktree, { tree, exact: false }, shell);
  // A story that is still on older work of its needs would gain nothing by waiting, so the failure counts as its own.
  const isCurrent = isSameStack(attempt.on ?? [], task.base?.on ?? []);
  if (verdict.ok || verdict.blocked || !isCurrent || (await layersPass(verifier, active, shell))) return verdict;
  const names = someOf((attempt.on ?? []).map((layer) => layer.task));
  return shell.signal?.aborted
    ? verdict
    : { ok: false, ofBase: true, evidence: `The checks fail on the work of ${names}, without this story.` };
}

async function layersPass(
  verifier: Verifier,
  { task: { base } }: ActiveAttempt,
  shell: ShellContext,
): Promise<boolean> {
  if (!base?.on.length || shell.signal?.aborted) return true;
  return (await verify(verifier, { tree: base.commit, base: base.tip, exact: false }, shell)).ok;
}
