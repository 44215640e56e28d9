import type { PullObstacle } from '../core/pull-terms.ts';
import { isWorkDone } from '../core/standing.ts';
import { type RunState, stepsWith } from '../core/state.ts';
import { ForgeError } from '../forge/result.ts';
import { updateRefs } from '../git/repository.ts';
import type { Definition } from '../journal/definition.ts';
import type { Journal } from '../journal/write.ts';
import type { Tip } from '../landing/tip.ts';
import { UserError } from '../problem.ts';
import { mask } from '../secrets/secrets.ts';
import { isDiskFull } from '../system/disk.ts';
import { formatDuration } from '../text/duration.ts';
import { clockTime } from '../views/explain.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { fetchedRefs } from './branch.ts';
import type { Next } from './context.ts';
import { thenResume } from './context.ts';
import { openRemote, type Remote } from './remote.ts';
import { doRound, type Owed } from './round.ts';
import { bodyFile, writePullText } from './text.ts';

/** Keeps a run's pull request in step with the run, beside the attempts. It holds no job, and no landing waits for it. */
export interface PullKeeper {
  /** Starts a round if one is due. Returns whether a run that has nothing else to do should wait for the next. */
  keepUp(isRunOver: boolean): boolean;
  close(): Promise<void>;
}

interface Engine {
  definition: Definition;
  workspace: Workspace;
  journal: Journal;
  tip: Tip;
}

/** One reading of CI takes nine requests, of the 5,000 that GitHub allows in an hour. */
const POLL_MS = { usual: 15_000, longest: 60_000 };

export function keepPull(
  { definition, workspace, journal, tip }: Engine,
  { wasResumed, halted }: { wasResumed: boolean; halted: AbortSignal },
  alarm: { ring(): void; fail(error: unknown): void },
): PullKeeper {
  const { state } = journal;
  const { repo, run, pool, secrets } = workspace;
  const closed = new AbortController();
  const signal = AbortSignal.any([halted, closed.signal]);
  const hidden = { secrets, roots: [repo.top, pool.dir] };
  const owed: Owed = { body: true, comments: false };
  let remote: Remote | undefined;
  let currentRound: Promise<void> | undefined;
  /** The run's fingerprint at the start of the last round. */
  let seen = '';
  /** When to do the next round although the run has not moved. */
  let dueAt: number | undefined;
  let askedAt = Date.now();
  let isResumed = wasResumed;
  let failingSince: number | undefined;

  journal.listen(({ type }) => {
    if (type !== 'resumed') return;
    [isResumed, askedAt, failingSince] = [true, Date.now(), undefined];
  });

  async function round(isRunOver: boolean): Promise<void> {
    const { pr: settings, branch } = state.settings;
    if (!settings || branch === undefined) return;
    const fingerprint = fingerprintOf(state, tip);
    const pause = (since: number): number =>
      Math.min(POLL_MS.longest, Math.max(Math.min(POLL_MS.usual, settings.graceMs / 4), (Date.now() - since) / 10));
    const waitingSince = (): number => Math.max(askedAt, state.pull.since);
    const isOverdue = Date.now() > waitingSince() + settings.timeoutMs;
    const waited = formatDuration(settings.timeoutMs);
    let next: Next;
    try {
      remote ??= await openRemote(repo.top, settings.remote, { ...hidden, signal });
      const writeText = () => writePullText(run, state, !isRunOver, hidden);
      next = await doRound({
        ...remote,
        journal,
        tip,
        loop: definition.loop,
        settings,
        branch,
        owed,
        isOverdue,
        writeText,
      });
      failingSince = undefined;
    } catch (error) {
      if (signal.aborted) return;
      const { until, ...obstacle } = obstacleOf(error);
      failingSince = obstacle.waits ? (failingSince ?? Date.now()) : undefined;
      if (failingSince === undefined) return journalObstacle(obstacle);
      if (isRunOver && Date.now() > failingSince + settings.timeoutMs)
        return journalObstacle({ reason: `${obstacle.reason}\nThat has lasted ${waited}.`, fix: 'storyloop resume' });
      dueAt = until ?? Date.now() + pause(failingSince);
      return journalObstacle(obstacle);
    }
    // What the round has found may be out of date, and another is about to start.
    if (isResumed || fingerprint !== fingerprintOf(state, tip)) return;
    if (next.kind === 'blocked') return journalObstacle(next.obstacle);
    if (next.kind === 'wait' && isOverdue && Date.now() > waitingSince() + settings.timeoutMs)
      return journalObstacle({
        reason: `storyloop has waited ${waited} for ${next.on}.`,
        fix: 'To wait again: storyloop resume',
      });
    journalObstacle(undefined);
    if (next.kind === 'wait') dueAt = Date.now() + pause(waitingSince());
    if (next.kind !== 'good' || !isWorkDone(state) || state.pull.settled) return;
    journal.append({ type: 'pull-settled', bodyFile: !remote.forge && state.pull.pushed ? bodyFile(run) : undefined });
    await updateRefs(repo, Object.fromEntries(Object.values(fetchedRefs(run.id)).map((ref) => [ref, undefined])));
  }

  function journalObstacle(obstacle: PullObstacle | undefined): void {
    const known = state.pull.obstacle;
    if (!obstacle) return void (known && journal.append({ type: 'pull-unblocked' }));
    // Each failure of the network is worded a little differently.
    const isKnown = obstacle.waits ? known?.fix === obstacle.fix : known?.reason === mask(obstacle.reason, secrets);
    if (!isKnown) journal.append({ type: 'pull-blocked', ...obstacle });
  }

  return {
    keepUp(isRunOver): boolean {
      if (currentRound || signal.aborted || !state.settings.pr || state.halt?.kind === 'stopped')
        return currentRound !== undefined;
      // A run that ends with work left needs one more round, or its body would still say that it is going.
      const fingerprint = `${fingerprintOf(state, tip)} ${isRunOver && !isWorkDone(state)}`;
      const hasMoved = fingerprint !== seen;
      // A limit of the forge is waited out, whatever lands meanwhile.
      const isDue = dueAt === undefined ? hasMoved : Date.now() >= dueAt || (hasMoved && failingSince === undefined);
      if (!isDue && !isResumed) return dueAt !== undefined && !state.halt;
      owed.body ||= hasMoved;
      owed.comments ||= isResumed;
      [seen, dueAt, isResumed] = [fingerprint, undefined, false];
      currentRound = round(isRunOver)
        .catch(alarm.fail)
        .finally(() => {
          currentRound = undefined;
          alarm.ring();
        });
      return true;
    },
    async close(): Promise<void> {
      closed.abort();
      await currentRound;
    },
  };
}

/** A text that changes whenever the run has done something that its pull request should show. */
function fingerprintOf(state: RunState, tip: Tip): string {
  const each = [...state.tasks.values()]
    .filter(({ plan }) => plan.kind !== 'call')
    .map((task) => [task.end?.kind, task.delivered, stepsWith(task, 'parked', 'asking').length]);
  return JSON.stringify([tip.delivered, isWorkDone(state), each]);
}

function obstacleOf(error: unknown): PullObstacle & { until?: number } {
  if (isDiskFull(error)) throw error;
  const [problem] = error instanceof UserError ? error.problems : [];
  if (problem) return { reason: problem.message, fix: thenResume(problem.fix) };
  if (!(error instanceof ForgeError)) return { reason: (error as Error).message, fix: 'storyloop resume' };
  const { failure } = error;
  const reason = failure.message;
  if (failure.kind === 'refused') return { reason, fix: thenResume(failure.fix) };
  if (failure.kind === 'unreachable') return { reason, fix: 'The stories go on, and it is tried again.', waits: true };
  return { reason, fix: `It is tried again at ${clockTime(failure.until)}.`, waits: true, until: failure.until };
}
