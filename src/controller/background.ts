import type { Engine } from '../attempt/engine.ts';
import type { Stamped } from '../core/events.ts';
import { isInference } from '../core/inferred-needs.ts';
import { type RunState, stepsWith, type Task } from '../core/state.ts';
import { synchronise } from '../delivery/delivery.ts';
import { updateRefs } from '../git/repository.ts';
import { noticeOnce } from '../journal/write.ts';
import { runRefs } from '../landing/refs.ts';
import { isDiskFull } from '../system/disk.ts';
import { release, shelve } from '../worktree/lease.ts';
import { worktreeOf } from '../worktree/task-worktree.ts';
import type { Alarm } from './alarm.ts';
import type { LandingEngine } from './landing/attempt.ts';
import { linkRuns } from './run-links.ts';
import { discardOldWork } from './start-over.ts';
import { noteStashes } from './stashes.ts';

/** What goes on beside the attempts: delivery, and giving back or shelving worktrees. All of it can be done again. */
export interface Background {
  catchUpWithUser(): Promise<void>;
  /** Takes in what the user has changed in the plan, and what they have asked to start over. */
  followPlan(): Promise<void>;
  /** Waits for the background work, commits unfinished work to its branches, and delivers what has landed. */
  finish(): Promise<void>;
  /** Drops the refs of a complete run, apart from those that hold a skipped story's work. */
  forgetRun(): Promise<void>;
  close(): Promise<void>;
}

const LOOK_AT_USER_EVERY_MS = 5000;

export function startBackground(
  engine: Pick<Engine, 'journal' | 'workspace' | 'currentTip'> &
    Pick<LandingEngine, 'tip' | 'delivery' | 'followBoard'>,
  alarm: Alarm,
): Background {
  const { journal, workspace, tip, delivery } = engine;
  const { state } = journal;
  const pending = new Set<Promise<void>>();

  const lostStashes = noteStashes(workspace.repo);

  function start(work: Promise<void>): Promise<void> {
    const settled: Promise<void> = work
      .catch((error: Error) => {
        if (isDiskFull(error)) throw error;
        noticeOnce(journal, `storyloop will try this again: ${error.message}`);
      })
      .catch(alarm.fail)
      .finally(() => pending.delete(settled));
    pending.add(settled);
    return settled;
  }

  function tidy(task: Task, evenIfOpen: boolean): void {
    const worktree = worktreeOf(workspace, task);
    if (!worktree || task.takenOver || task.startedOver?.hasOldWork) return;
    if ([...state.running].some((attempt) => attempt.task === task.plan.key)) return;
    // An inference only reads, so there is no work to keep.
    if (task.end?.kind === 'done' || (isInference(task) && (evenIfOpen || task.end)))
      start(release(workspace.pool, worktree));
    else if (evenIfOpen || task.end || task.plan.hold || stepsWith(task, 'parked', 'asking').length > 0)
      start(shelve(workspace, worktree));
  }

  async function catchUpWithUser(): Promise<void> {
    for (const { name, dir } of workspace.pool.orphaned.splice(0))
      noticeOnce(
        journal,
        `The worktree of ${name} was broken, so it goes on from its last saved work. The files that were left are in ${dir}.`,
      );
    await Promise.all([start(linkRuns(workspace.run.projectDir)), start(synchronise(delivery, tip, journal))]);
  }

  journal.listen((event) => {
    const task = taskTouchedBy(state, event);
    if (!task) return;
    tidy(task, false);
    if (task.end?.kind === 'done' && task.plan.kind !== 'call') void catchUpWithUser();
  });
  for (const task of state.tasks.values()) if (task.end) tidy(task, false);
  const timer = setInterval(() => tip.queue.activeCount === 0 && catchUpWithUser(), LOOK_AT_USER_EVERY_MS);

  return {
    catchUpWithUser,
    async followPlan(): Promise<void> {
      await start(engine.followBoard());
      await start(discardOldWork(engine));
    },
    async finish(): Promise<void> {
      await Promise.all(pending);
      for (const task of state.tasks.values()) tidy(task, true);
      await Promise.all([catchUpWithUser(), ...pending]);
      journal.append(...(await lostStashes()));
    },
    async forgetRun(): Promise<void> {
      const { landed, delivered } = runRefs(workspace.run.id);
      await updateRefs(workspace.repo, { [landed]: undefined, [delivered]: undefined });
    },
    async close(): Promise<void> {
      clearInterval(timer);
      await Promise.all(pending);
    },
  };
}

function taskTouchedBy(state: RunState, event: Stamped): Task | undefined {
  if (event.type === 'attempt-ended') return state.tasks.get(state.attempts.get(event.id)?.task ?? '');
  return ['skipped', 'task-revised', 'approval-asked', 'step-parked'].includes(event.type) && 'task' in event
    ? state.tasks.get(String(event.task))
    : undefined;
}
