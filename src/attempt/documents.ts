import { join } from 'node:path';
import type { Outcome } from '../core/events.ts';
import type { Remark } from '../core/terms.ts';
import type { Judged, StepContext } from '../gates/check.ts';
import type { FileChange } from '../git/changes.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Opening } from '../journal/opening.ts';
import type { Journal } from '../journal/write.ts';
import { noticeOnce } from '../journal/write.ts';
import { unlessDamaged } from '../problem.ts';
import { readIfPresent, readRecord } from '../system/read-file.ts';
import { sameBytes, writeRecord, writeWhole } from '../system/write-file.ts';
import { someOf } from '../text/lists.ts';
import { documentChanges, putBack, putBackFile, wasReceived } from '../worktree/documents.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { RunFacts } from './engine.ts';
import { isConfined, mayChange, type Ownership, ownershipOf } from './ownership.ts';

/** An attempt whose process has ended, and its worktree. */
export interface FinishedAttempt {
  active: ActiveAttempt;
  worktree: Leased;
  opening: Opening;
  context: StepContext;
}

/**
 * What an attempt did to documents that are not its own. It is stored before they are put back, so that a crash cannot
 * hide it.
 */
interface Overreach {
  putBack?: string[];
  /** Documents of the project that it was entitled to change. */
  changed?: string[];
  wreckedBoard?: boolean;
}

/** Puts back a board that can no longer be read, or that has lost the task's line. Nothing else works without it. */
export async function restoreBoard(
  { workspace }: RunFacts,
  { active, worktree, opening, context }: FinishedAttempt,
): Promise<void> {
  const { tracker } = workspace;
  const { dir, boardKey } = context;
  if (!tracker || !boardKey || active.attempt.byHand) return;
  if (unlessDamaged(() => tracker.read(dir) && tracker.statusOf(dir, boardKey))) return;
  const { board } = tracker.layout;
  const wrecked = readIfPresent(join(dir, board));
  await putBackFile(workspace, worktree, opening.before, board);
  // If statuses are kept in the story files, the damage may be there and the board untouched.
  if (!sameBytes(wrecked, readIfPresent(join(dir, board)))) note(active, { wreckedBoard: true });
}

/** Puts back the documents that the step may not change, and returns whether there were any. */
export async function confineToOwnDocuments(
  facts: RunFacts,
  finished: FinishedAttempt,
  changes: FileChange[],
): Promise<boolean> {
  const { workspace } = facts;
  const { active, worktree, opening, context } = finished;
  const { step, attempt, dir } = active;
  if (attempt.byHand || step.access === 'read' || !isConfined(step)) return false;
  // What a merge left in conflict is for the step that resolves it.
  const found = (await documentChanges(workspace, worktree, changes, 'kept')).filter(
    ({ tracked }) => !tracked || !worktree.record.lease.conflicts.includes(tracked.path),
  );
  const ownership = found.length > 0 ? ownershipIn(facts, finished) : undefined;
  if (!ownership) return false;
  const refused: typeof found = [];
  const changed: string[] = [];
  for (const change of found.filter(({ path }) => ownership.kindOf(path) !== 'record')) {
    const { path, kind } = change;
    const received = kind !== 'added' && (await wasReceived(workspace, worktree, path));
    if (!mayChange(step, ownership, { path, isDeleted: kind === 'deleted', wasReceived: received }))
      refused.push(change);
    else if (received) changed.push(path);
  }
  if (changed.length > 0) note(active, { changed });
  if (refused.length === 0) return false;
  for (const { path } of refused) {
    const content = readIfPresent(join(context.dir, path));
    if (content) writeWhole(join(dir, ATTEMPT_FILES.undoneDocuments, path), context.mask(content.toString()));
  }
  note(active, { putBack: refused.map(({ path }) => path) });
  await putBack(workspace, worktree, opening.before, refused);
  return true;
}

/** The documents that the task has written as its work, and not as a record of it. `changes` are since its setup. */
export async function writtenDocuments(
  facts: RunFacts,
  finished: FinishedAttempt,
  changes: FileChange[],
): Promise<string[]> {
  const { worktree } = finished;
  const ownership = ownershipIn(facts, finished);
  const isWork = (path: string): boolean =>
    ownership?.kindOf(path) === 'planning' || (ownership?.kindOf(path) === 'other' && ownership.isNamed(path));
  return (await documentChanges(facts.workspace, worktree, changes, 'received'))
    .map(({ path }) => path)
    .filter((path) => isWork(path) && readIfPresent(join(worktree.projectDir, path))?.toString().trim());
}

/** A sentence for each thing that was put back. */
function describeOverreach({ dir, step }: ActiveAttempt): string[] {
  const { putBack: paths, wreckedBoard } = overreachOf(dir);
  return [
    ...(wreckedBoard
      ? [`The ${step.id} step damaged the board, and it was put back. Of the board, only one status may change.`]
      : []),
    ...(paths ? [`The ${step.id} step changed ${someOf(paths)}, which it may not, and that was undone.`] : []),
  ];
}

/**
 * Turns changes to documents into remarks. They fail a review only if the documents are the story's work, as the
 * reviewer has then approved text that will not land.
 */
export async function judgeDocuments(active: ActiveAttempt, written: () => Promise<string[]>): Promise<Judged[]> {
  const { putBack: paths = [], changed } = overreachOf(active.dir);
  const edited =
    active.stepState.rule.vouches && paths.length > 0 ? (await written()).filter((path) => paths.includes(path)) : [];
  if (edited.length > 0) {
    const evidence = `This step may not change the work that it judges, but it changed ${someOf(edited)}.\nReport what should change instead of changing it.`;
    return [{ name: 'documents', verdict: { ok: false, evidence, forRepair: '' } }];
  }
  const remarks = [...describeOverreach(active), ...(changed ? [`The story changes ${someOf(changed)}.`] : [])].map(
    (text): Remark => ({ kind: 'documents', text }),
  );
  return remarks.length > 0 ? [{ name: 'documents', verdict: { ok: true, remarks } }] : [];
}

/**
 * Reports the documents that were put back after an attempt that did not pass: in a notice for the person, and in the
 * evidence for the next attempt. One that passes has remarks for that.
 */
export function withOverreach(journal: Journal, active: ActiveAttempt, outcome: Outcome): Outcome {
  const said = describeOverreach(active).join('\n');
  if (said === '' || outcome.kind === 'passed') return outcome;
  noticeOnce(journal, `${active.task.plan.key}: ${said}`);
  if (outcome.kind !== 'gate failed') return outcome;
  const { reason, forRepair = reason, afterRepair = reason } = outcome;
  const first = (rest: string): string => `${said}\n\n${rest}`.trim();
  return {
    ...outcome,
    reason: first(reason),
    ...(active.stepState.rule.repair && { forRepair, afterRepair: first(afterRepair) }),
  };
}

function ownershipIn(
  { definition, workspace: { tracker } }: RunFacts,
  { active, opening, context }: FinishedAttempt,
): Ownership | undefined {
  const { task, step } = active;
  const story = definition.stories[task.plan.key];
  const wish = task.plan.change?.kind === 'rework' ? task.plan.change.wish : undefined;
  const asked = [story?.title, story?.text, story?.instructions, wish, ...task.guidance.map(({ text }) => text)].join(
    '\n',
  );
  return (
    tracker && ownershipOf(tracker, step, context, { epic: task.plan.epic, formerFile: opening.story?.path, asked })
  );
}

function overreachOf(dir: string): Overreach {
  return readRecord<Overreach>(join(dir, ATTEMPT_FILES.overreach)) ?? {};
}

function note({ dir }: ActiveAttempt, more: Overreach): void {
  writeRecord(join(dir, ATTEMPT_FILES.overreach), { ...overreachOf(dir), ...more });
}
