import { builtOn } from '../core/ahead.ts';
import type { Outcome } from '../core/events.ts';
import { repairableLanding } from '../core/send-back.ts';
import type { RunState, Task } from '../core/state.ts';
import { remarksOf } from '../core/state.ts';
import type { Remark } from '../core/terms.ts';
import type { Failure } from '../gates/check.ts';
import { PASS } from '../gates/evidence.ts';
import { gateHas } from '../loop/loop.ts';
import { hasBegun } from '../runner/folder.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { commitTree } from '../worktree/work-ref.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { Engine } from './engine.ts';
import { freeJob, verifyOnBase } from './gate-checks.ts';

// A story's review and the project's checks look at the same code at the same time. The review's verdict counts only
// once the checks have passed, and if they fail it is stopped.

/** A reviewer has to judge these. They seldom come this late, as work that changes tests is checked before its review. */
const FOR_THE_REVIEWER: Remark['kind'][] = ['tests altered', 'checks changed'];

interface Review {
  worktree: Leased;
  /** The work, as the reviewer gets it. */
  tree: string;
  shell: ShellContext;
}

export function isReview({ attempt, task, stepState: { rule } }: ActiveAttempt): boolean {
  return task.plan.kind === 'story' && rule.kind === 'agent' && rule.vouches && !attempt.byHand;
}

/** Does an attempt's work, and if that is a review, runs the checks beside it. Returns the outcome if they have cut it short. */
export async function workBesideChecks(
  engine: Pick<Engine, 'state' | 'journal' | 'verifier' | 'workspace'>,
  active: ActiveAttempt,
  given: Review,
  review: (signal: AbortSignal) => Promise<void>,
): Promise<Outcome | undefined> {
  if (!isReview(active)) return review(active.signal).then(() => undefined);
  const stop = new AbortController();
  const signal = AbortSignal.any([active.signal, stop.signal]);
  let isChecking = true;
  async function checking(): Promise<Outcome | undefined> {
    const setback = await checkWork(engine, active, { ...given, shell: { ...given.shell, signal } });
    isChecking = false;
    if (setback) stop.abort();
    return setback;
  }
  const checked = checking();
  async function reviewing(): Promise<void> {
    if (!engine.workspace.config.verifyBeside && (await checked) && !hasBegun(active.dir)) return;
    await review(signal);
    if (isChecking) freeJob(engine, active);
  }
  // Neither may outlast a fault in the other.
  const both = [checked, reviewing()];
  await Promise.all(both.map((each) => each.catch(() => stop.abort())));
  await Promise.all(both);
  return checked;
}

async function checkWork(
  { state, journal, verifier }: Pick<Engine, 'state' | 'journal' | 'verifier'>,
  active: ActiveAttempt,
  { worktree, tree, shell }: Review,
): Promise<Outcome | undefined> {
  const { attempt, task, step } = active;
  const { base } = worktree.record.lease;
  if (state.settings.ahead && [...state.open].some(({ needs }) => needs.includes(attempt.task))) {
    const snapshot = await commitTree(worktree.dir, tree, base, `wip(${attempt.task}): in review`);
    journal.append({ type: 'work-offered', attempt: attempt.id, snapshot });
  }
  // In a loop whose review does not ask for them, the checks may be meant to fail at this point.
  const isDue = task.unchecked !== undefined || gateHas(step, 'runsTests');
  const verdict = isDue ? await verifyOnBase(verifier, active, { worktree, tree }, shell) : PASS;
  if (shell.signal?.aborted) return undefined;
  if (!verdict.ok) return setbackFor(state, task, verdict);

  // The last gate has named the files that are left out of the commit. By now that list would include the reviewer's
  // own files.
  const remarks = verdict.remarks?.filter(({ kind }) => kind !== 'left out') ?? [];
  const told = remarksOf(task).map(({ text }) => text);
  const news = remarks.find(({ kind, text }) => FOR_THE_REVIEWER.includes(kind) && !told.includes(text));
  if (news && task.unchecked)
    return { kind: 'sent back', by: 'remarks', reason: `The reviewer has to know: ${news.text}`, remarks };
  journal.append({ type: 'work-checked', attempt: attempt.id, remarks: task.unchecked && remarks });
  return undefined;
}

/** What failed checks mean for the review. Undefined lets it go on, and leaves the failure to its own gate. */
function setbackFor(state: RunState, task: Task, { evidence, blocked, ofBase }: Failure): Outcome | undefined {
  if (blocked) return { kind: 'blocked', reason: evidence, fault: true };
  if (ofBase) return { kind: 'no base', reason: evidence };
  if (!task.unchecked && !(task.moved && repairableLanding(task))) return undefined;
  const moved = task.moved
    ? '\n\nThe work has been put on newer code since it was written, which may be the cause.'
    : '';
  return {
    kind: 'sent back',
    by: 'checks',
    reason: evidence + moved,
    merge: { files: [], tasks: builtOn(state, task) },
  };
}
