import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ActiveAttempt, Ended } from '../attempt/active.ts';
import { type Findings, keepChange, writeAudit } from '../attempt/audit.ts';
import { STOPPED, usageOf } from '../attempt/endings.ts';
import type { Engine } from '../attempt/engine.ts';
import { attemptStep } from '../attempt/step-attempt.ts';
import { keepStory } from '../attempt/story-file.ts';
import type { Outcome } from '../core/events.ts';
import { isInference } from '../core/inferred-needs.ts';
import { CheckoutGone } from '../git/bounds.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { UserError } from '../problem.ts';
import { mask } from '../secrets/secrets.ts';
import { assertDiskSpace, isDiskFull } from '../system/disk.ts';
import { withoutLeaks } from '../worktree/leaks.ts';
import { forgetIfLost } from '../worktree/pool.ts';
import { leaseName, worktreeOf } from '../worktree/task-worktree.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { prepareChange } from './changes.ts';
import { attemptInference } from './inference-attempt.ts';
import type { LandingEngine } from './landing/attempt.ts';
import { attemptLanding } from './landing/attempt.ts';

/** Evidence goes into the journal and the next prompt. The attempt's folder has all of it. */
const MOST_EVIDENCE = { head: 3000, tail: 9000 };
const WORKTREE_GONE: Outcome = { kind: 'interrupted', reason: 'Its worktree was deleted.' };

/**
 * Makes an attempt, or picks one up wherever a dead controller left it. It throws only when the disk is full:
 * any other trouble is this task's alone.
 */
export async function execute(engine: Engine & LandingEngine, active: ActiveAttempt): Promise<Ended> {
  const findings: Findings = { checks: [] };
  const { workspace } = engine;
  const { tmp } = active;
  let ended = await dispatch(engine, active, findings).catch((error) =>
    failed(active, findings, error, workspace.secrets),
  );
  const isLost = forgetIfLost(workspace.pool, leaseName(workspace.run.id, active.task.plan));
  if (isLost && ended.outcome.kind !== 'passed') ended = { ...ended, session: undefined, outcome: WORKTREE_GONE };
  // On a full disk, agents and tests fail in many ways, and none of them is a verdict on the work.
  if (ended.outcome.kind !== 'passed') assertDiskSpace([workspace.run.dir, workspace.pool.dir, tmp]);
  const worktree = worktreeOf(workspace, active.task);
  if (worktree) keepStory(workspace, active, worktree.projectDir);
  findings.trees = await maskTrees(workspace, worktree, findings.trees);
  await keepChange(workspace, active.dir, findings.trees);
  const branch = worktree?.record.lease.branch;
  const result = { ...ended, branch, outcome: forTheRecord(ended.outcome, workspace.secrets) };
  writeAudit(engine, active, findings, result);
  rm(tmp, { recursive: true, force: true }).catch(() => undefined);
  return result;
}

/** What only scripts need, a JavaScript parser among it, is loaded only for them. */
async function dispatch(engine: Engine & LandingEngine, active: ActiveAttempt, findings: Findings): Promise<Ended> {
  if (active.task.plan.kind === 'call')
    return (await import('../workflow/attempts.ts')).attemptCall(engine, active, findings);
  if (isInference(active.task)) return attemptInference(engine, active, findings);
  const { change } = active.task.plan;
  const outcome = change && (await prepareChange(engine, active, change));
  if (outcome) return { outcome };
  switch (active.stepState.rule.kind) {
    case 'agent':
    case 'command':
      return attemptStep(engine, active, findings);
    case 'land':
      return attemptLanding(engine, active, findings);
    case 'script':
      return (await import('../workflow/attempts.ts')).attemptScript(engine, active);
    case 'ask':
      throw new Error('A question has no attempts.');
  }
}

function failed(active: ActiveAttempt, findings: Findings, error: unknown, secrets: string[]): Ended {
  if (isDiskFull(error)) throw error;
  const ended = { ...usageOf(active, findings.exit), ...(findings.undone && { session: undefined }) };
  // A setup that was ended halfway has not failed.
  if (active.signal.aborted) return { ...ended, outcome: STOPPED };
  if (error instanceof CheckoutGone) return { ...ended, outcome: WORKTREE_GONE };
  if (error instanceof UserError) return { ...ended, outcome: { kind: 'blocked', reason: error.message, fault: true } };
  const report = join(active.dir, ATTEMPT_FILES.fault);
  writeFileSync(report, mask(String((error as Error).stack), secrets));
  const reason = `storyloop could not go on with this step: ${(error as Error).message}\nDetails are in ${report}.`;
  return { ...ended, outcome: { kind: 'blocked', reason, fault: true } };
}

/**
 * Shortens an outcome's texts for the journal. They are masked first, as the journal would miss a secret that the cut
 * had split.
 */
function forTheRecord(outcome: Outcome, secrets: string[]): Outcome {
  if (!('reason' in outcome)) return outcome;
  const { head, tail } = MOST_EVIDENCE;
  const shorten = (text: string): string => {
    const masked = mask(text, secrets);
    return masked.length <= head + tail ? masked : `${masked.slice(0, head)}\n[…]\n${masked.slice(-tail)}`;
  };
  const reason = shorten(outcome.reason);
  if (outcome.kind !== 'gate failed') return { ...outcome, reason };
  const { forRepair, afterRepair } = outcome;
  return {
    ...outcome,
    reason,
    forRepair: forRepair && shorten(forRepair),
    afterRepair: afterRepair && shorten(afterRepair),
  };
}

/**
 * Masks secrets in the trees now, as the command that later shows their diff may not know the secrets. Trees that
 * cannot be masked are not recorded.
 */
async function maskTrees(
  workspace: Workspace,
  worktree: Leased | undefined,
  trees: Findings['trees'],
): Promise<Findings['trees']> {
  if (!worktree || !trees) return undefined;
  const masked = (tree: string): Promise<string> => withoutLeaks(workspace, worktree, tree);
  return Promise.all([masked(trees.before), masked(trees.after)]).then(
    ([before, after]) => ({ before, after }),
    () => undefined,
  );
}
