import { join } from 'node:path';
import { canWrite } from '../agents/tools.ts';
import type { Outcome } from '../core/events.ts';
import type { FileChange } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Step } from '../loop/loop.ts';
import { toolsOf } from '../loop/loop.ts';
import { mask, maskedJson } from '../secrets/secrets.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord, writeWhole } from '../system/write-file.ts';
import { documentChanges, putBack } from '../worktree/documents.ts';
import { restoreLater, undoChanges } from '../worktree/snapshot.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { codeOnly } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { AttemptChanges } from './changes.ts';
import type { Writable } from './writes.ts';

// A step that reads, reviews or lists its `writes` may not change the code at will, so what it changed all the same is taken back.

export function mayNotChangeCode({ attempt, step, stepState }: ActiveAttempt): boolean {
  return !attempt.byHand && (onlyReads(step) || stepState.rule.vouches || step.writes !== undefined);
}

function onlyReads(step: Step): boolean {
  return step.access === 'read' || !canWrite(toolsOf(step));
}

export function forbiddenChanges(
  workspace: Pick<Workspace, 'repo' | 'tracker'>,
  active: ActiveAttempt,
  all: FileChange[],
  writable: Writable | undefined,
): FileChange[] {
  if (writable && !active.attempt.byHand) return all.filter(({ path }) => !writable.allows(path));
  if (!mayNotChangeCode(active)) return [];
  return onlyReads(active.step) ? all : codeOnly(workspace, all);
}

/** Takes these changes back, keeping a patch of them in the attempt's folder. */
export async function undoForbidden(
  { dir, secrets }: { dir: string; secrets: string[] },
  { worktree, before, now }: AttemptChanges,
  forbidden: FileChange[],
  outcome: Outcome,
): Promise<void> {
  await savePatch(join(dir, ATTEMPT_FILES.undone), worktree, { from: before, to: now.tree }, secrets);
  writeWhole(join(dir, ATTEMPT_FILES.outcome), maskedJson(outcome, secrets));
  await undoChanges(worktree, before, forbidden);
}

/**
 * After a fault it is not known what the step has changed, so the whole worktree is restored to `before` ahead of its
 * next use.
 */
export function undoAllLater(dir: string, worktree: Leased, before: string): void {
  writeRecord(join(dir, ATTEMPT_FILES.outcome), {
    kind: 'interrupted',
    reason: 'Its changes were undone after a fault.',
  } satisfies Outcome);
  restoreLater(worktree, before);
}

/**
 * The outcome that was stored before an undo. Judging the attempt again after a crash would pass it, as the forbidden
 * change is gone.
 */
export function outcomeBeforeUndo(dir: string): Outcome | undefined {
  return readRecord<Outcome>(join(dir, ATTEMPT_FILES.outcome));
}

/** What a reviewer wrote of code that is about to change would only mislead, so all of it goes. */
export async function undoReview(
  workspace: Workspace,
  dir: string,
  changes: AttemptChanges,
  outcome: Outcome,
): Promise<void> {
  const { worktree, before, all } = changes;
  await undoForbidden({ dir, secrets: workspace.secrets }, changes, all, outcome);
  await putBack(workspace, worktree, before, await documentChanges(workspace, worktree, [], 'kept'));
}

/** Keeps changes that are being taken out of a worktree, as a patch that a person can apply again. */
export async function savePatch(
  file: string,
  { dir }: Leased,
  { from, to }: { from: string; to: string },
  secrets: string[],
): Promise<void> {
  writeWhole(file, `${mask(await git(dir, ['diff-tree', '-p', '--binary', from, to]), secrets)}\n`);
}
