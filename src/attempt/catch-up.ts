import { join } from 'node:path';
import { builtOn, isSameStack, mayStayOnBase } from '../core/ahead.ts';
import type { Outcome } from '../core/events.ts';
import type { Base } from '../core/run-plan.ts';
import { repairableLanding } from '../core/send-back.ts';
import type { Attempt, RunState } from '../core/state.ts';
import { changesBetween } from '../git/changes.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { boardKeyOf } from '../journal/definition.ts';
import { readOpening } from '../journal/opening.ts';
import { attemptDir } from '../journal/paths.ts';
import { noticeOnce } from '../journal/write.ts';
import { settleLockfiles } from '../landing/settle-lockfiles.ts';
import type { Trial } from '../landing/trial.ts';
import { tryOnTip } from '../landing/trial.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { someOf } from '../text/lists.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { receiveArtifacts } from '../worktree/ignored-artifacts.ts';
import { stackLayers } from '../worktree/layers.ts';
import { lendArtifacts, removeLentArtifacts } from '../worktree/lent-artifacts.ts';
import { snapshot, undoChanges } from '../worktree/snapshot.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import { journalBase } from './base.ts';
import { describeConflict, describeMerge, filesInConflict, rivalIn } from './conflicts.ts';
import type { Engine, RunFacts } from './engine.ts';
import { takeOutSuperseded } from './superseded.ts';
import { savePatch } from './undo.ts';
import { worktreeFor } from './worktree.ts';

// Between steps a task's work is put on the run's tip, with its needs that have not landed. So each agent sees the
// newest code, and a conflict is resolved before the review and not after it.

/** A conflict that has been left in the worktree, for the attempt to report also after a crash. */
interface KeptConflict {
  base: string;
  outcome: Outcome;
}

type Caught = { worktree: Leased } | { setback: Outcome };

/** The worktree for an attempt that has yet to begin, or else why it cannot begin. */
export async function catchUp(engine: Engine, active: ActiveAttempt, shell: ShellContext): Promise<Caught> {
  const { state, workspace } = engine;
  const { attempt, task } = active;
  // The user may have committed the very fix that the task was parked for.
  if (attempt.catchUp && task.attempts.length > 1) await engine.followUser();
  const moves = attempt.catchUp || attempt.moves;
  const start = moves ? await baseFor(engine, active) : undefined;
  if (moves && !start && !mayStayOnBase(task, attempt)) return { setback: noBase(attempt) };

  const worktree = await worktreeFor(engine, task.plan, shell, start?.commit);
  await journalBase(engine, task, worktree, start);
  // A first checkout and its install can take minutes, in which other stories land.
  const target = start && start.tip !== engine.currentTip() ? await baseFor(engine, active) : start;
  const kept = readRecord<KeptConflict>(conflictFile(active));
  if (kept?.base === worktree.record.lease.base) return { setback: kept.outcome };
  await takeOutSuperseded(engine, task, worktree);
  return worktree.queue(async () => {
    // Parallel steps share a worktree. Once one of them has begun, the files must not change under it.
    if (othersOf(state, attempt).some((other) => readOpening(attemptDir(workspace.run, other)))) return { worktree };
    if (attempt.sheds) removeLentArtifacts(workspace, worktree);
    if (moves) receiveArtifacts(workspace, worktree);
    const isElsewhere = target && target.commit !== worktree.record.lease.base;
    const setback = isElsewhere ? await move(engine, active, { worktree, target }, shell) : undefined;
    const lenders = builtOn(state, task).flatMap((key) => state.tasks.get(key) ?? []);
    lendArtifacts(
      workspace,
      worktree,
      lenders.map(({ plan }) => leaseName(workspace.run.id, plan)),
    );
    return setback ? { setback } : { worktree };
  });
}

function othersOf({ running }: RunState, attempt: Attempt): Attempt[] {
  return [...running].filter((other) => other !== attempt && other.task === attempt.task);
}

async function baseFor(
  { state, workspace, currentTip }: Pick<Engine, 'state' | 'workspace' | 'currentTip'>,
  { attempt, task: { base } }: ActiveAttempt,
): Promise<Base | undefined> {
  const tip = currentTip();
  // A layer that has landed since the attempt was decided is in the tip.
  const on = (attempt.on ?? []).filter((layer) => state.tasks.get(layer.task)?.commit === undefined);
  // The old base is reused if it can be, since stacking the same layers again would give a new commit id.
  const isAsBefore = base?.tip === tip && isSameStack(base.on, on) && (on.length > 0 || base.commit === tip);
  return isAsBefore ? base : stackLayers(workspace, tip, on);
}

function noBase({ on = [] }: Attempt): Outcome {
  return {
    kind: 'no base',
    reason: `The work of ${someOf(on.map(({ task }) => task))} has a conflict to resolve first.`,
  };
}

async function move(
  engine: RunFacts & Pick<Engine, 'journal'>,
  active: ActiveAttempt,
  { worktree, target }: { worktree: Leased; target: Base },
  shell: ShellContext,
): Promise<Outcome | undefined> {
  const { definition, state, workspace } = engine;
  const { attempt, task, stepState } = active;
  const trial = await tryOnTip(workspace, worktree, target.commit, boardKeyOf(definition, task.plan));
  if (attempt.sheds) await dropWhatRestsOnLayers(engine, active, worktree, trial);
  else trial.conflicts = await settleLockfiles(workspace, worktree, trial.conflicts, shell);
  const files = attempt.sheds ? [] : filesInConflict(trial);
  const isOnlyReview = stepState.rule.vouches && othersOf(state, attempt).length === 0;
  const isForNow = attempt.moves && isOnlyReview && repairableLanding(task) && !rivalIn(state, task, files);
  if (files.length > 0 && !isForNow) {
    // The conflict comes up again before the review or at the landing, and is resolved then.
    await trial.abandon();
    return undefined;
  }
  let outcome: Outcome | undefined;
  if (files.length > 0) {
    const between = { files, from: trial.formerBase, to: target.commit };
    const merge = await describeMerge({ state, repo: workspace.repo }, task, between);
    outcome = { kind: 'sent back', by: 'conflict', reason: describeConflict(trial, 'newer work'), merge };
    writeRecord(conflictFile(active), { base: target.commit, outcome } satisfies KeptConflict);
  }
  await trial.keep();
  await journalBase(engine, task, worktree, target);
  return outcome;
}

/**
 * Drops the task's changes that conflict once its lost layers are gone. Resolving them would bring back code that must
 * not land, so those files are left as the tip has them.
 */
async function dropWhatRestsOnLayers(
  { workspace, journal }: Pick<Engine, 'workspace' | 'journal'>,
  { attempt, task, dir }: ActiveAttempt,
  worktree: Leased,
  { conflicts, formerBase, formerTree }: Trial,
): Promise<void> {
  const { base, conflicts: ever } = worktree.record.lease;
  const ofLayers = await changesBetween(worktree.dir, task.base?.tip ?? formerBase, formerBase);
  const isTainted = (path: string): boolean =>
    conflicts.includes(path) || (ever.includes(path) && ofLayers.some((change) => change.path === path));
  const dropped = (await snapshot(workspace, worktree)).changes.filter(({ path }) => isTainted(path));
  if (dropped.length === 0) return;
  const file = join(dir, ATTEMPT_FILES.undone);
  await savePatch(file, worktree, { from: formerBase, to: formerTree }, workspace.secrets);
  await undoChanges(worktree, base, dropped);
  const paths = someOf(dropped.map(({ path }) => path));
  noticeOnce(
    journal,
    `${attempt.task} goes on without the work of ${someOf(attempt.sheds ?? [])} that it was built on, and without its own changes to ${paths}. Its work as it was is in ${file}.`,
  );
}

function conflictFile({ dir }: ActiveAttempt): string {
  return join(dir, ATTEMPT_FILES.conflict);
}
