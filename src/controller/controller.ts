import { mkdirSync } from 'node:fs';
import type { Progress } from '../agents/adapter.ts';
import { activate } from '../attempt/active.ts';
import type { Engine } from '../attempt/engine.ts';
import { decide } from '../core/decide.ts';
import type { Request } from '../core/events.ts';
import { isComplete, undelivered } from '../core/standing.ts';
import { type Attempt, attemptOf, type RunState } from '../core/state.ts';
import { openBranchDelivery } from '../delivery/branch.ts';
import { followBranch } from '../delivery/follow.ts';
import { readDefinition } from '../journal/definition.ts';
import { takeRequests } from '../journal/inbox.ts';
import { type Reading, readJournal, readOn } from '../journal/read.ts';
import { openJournal } from '../journal/write.ts';
import { openTip } from '../landing/tip.ts';
import type { PullKeeper } from '../pull/keeper.ts';
import { keepPull } from '../pull/keeper.ts';
import { openPanes } from '../runner/panes.ts';
import { startAwakeClock } from '../system/awake-clock.ts';
import { keepAwake } from '../system/keep-awake.ts';
import { socketFor } from '../tmux/server.ts';
import type { Verifier } from '../verify/verifier.ts';
import { checksOfRun } from '../verify/verifier.ts';
import { keepClock, readClock } from '../views/clock.ts';
import type { ViewMoment } from '../views/moment.ts';
import type { OpenWatcher } from '../views/watcher.ts';
import { type Alarm, openAlarm } from './alarm.ts';
import { type Background, startBackground } from './background.ts';
import type { Replan } from './board/changes.ts';
import { followPlannedTexts, followUsersBoard } from './board/follow.ts';
import { execute } from './execute.ts';
import type { LandingEngine } from './landing/attempt.ts';
import { prepareStep } from './prepare.ts';
import { shareBudget } from './shared-budget.ts';

export interface ControlOptions {
  verifier: Verifier;
  /** What this controller was started to do, such as resume. */
  request?: Request;
  /** The journal, if the caller has read it already. */
  reading?: Reading;
  watchers: OpenWatcher[];
  replan: Replan;
  checkOutput?: Engine['checkOutput'];
  /** Raised when a person interrupts. */
  interrupt: AbortSignal;
}

interface Control {
  engine: Engine & LandingEngine;
  alarm: Alarm;
  background: Background;
  pull: PullKeeper;
  moment(): ViewMoment;
  executing: Map<number, { stop: AbortController; settled: Promise<void> }>;
}

/** Carries out the core's decisions until nothing more can be done. The caller holds the controller's locks. */
export async function control({
  verifier,
  request,
  reading,
  watchers,
  replan,
  checkOutput,
  interrupt,
}: ControlOptions): Promise<RunState> {
  const { workspace } = verifier;
  const { run, repo } = workspace;
  const clock = startAwakeClock();
  const stored = reading ?? readJournal(run.journal);
  readOn(stored);
  const { state } = stored;
  // The last controller may have died, and its agents have worked on, since the journal's last event.
  const before = readClock(run, state, Date.now());
  const unjournaled = before.elapsed - state.elapsed;
  const elapsed = (): number => before.elapsed + clock.elapsed();
  const journal = openJournal(stored, () => unjournaled + clock.elapsed(), workspace.secrets);
  for (const [attempt, ms] of before.idle) if (ms > 0) journal.append({ type: 'attempt-idled', attempt, ms });
  const definition = readDefinition(run);
  verifier.undoes = state.plan.tasks.some(({ change }) => change?.kind === 'undo');
  mkdirSync(run.inbox, { recursive: true });
  takeRequests(run, journal);
  if (request) journal.append(request);

  const alarm = openAlarm(run.inbox);
  const halted = new AbortController();
  const live = new Map<number, Progress>();
  const panes = openPanes(socketFor(repo.commonDir));

  const report = (id: number, progress: Progress): void => {
    live.set(id, progress);
    alarm.ring();
  };
  const tip = await openTip(
    repo,
    run.id,
    undelivered(state).flatMap(({ commit }) => commit ?? []),
    state.pull.pushed?.commit,
  );
  const delivery = await openBranchDelivery(
    workspace,
    tip,
    journal,
    followBranch(verifier, tip, journal, halted.signal),
  );
  const facts = { definition, state, workspace, journal, currentTip: () => tip.landed };
  followPlannedTexts(facts);
  const engine: Control['engine'] = {
    ...facts,
    verifier,
    tip,
    delivery,
    panes,
    report,
    checkOutput,
    followBoard: followUsersBoard(facts, replan),
    followUser: () => tip.queue(delivery.follow),
  };

  const moment = (): ViewMoment => ({
    now: Date.now(),
    elapsed: elapsed(),
    live,
    controlled: !state.controllerEnded,
  });
  const watching = watchers.map((open) => open({ run, state, moment }));
  journal.listen((event) => {
    if (event.type === 'attempt-ended') live.delete(event.id);
    if (event.type === 'stopped') halted.abort();
    for (const watcher of watching) watcher.event?.(event);
    alarm.ring();
  });

  const allowSleep = keepAwake();
  const stopNoting = keepClock(run, elapsed);
  const pull = keepPull(engine, { wasResumed: request?.type === 'resumed', halted: halted.signal }, alarm);
  const control: Control = {
    engine,
    alarm,
    pull,
    background: startBackground(engine, alarm),
    moment,
    executing: new Map(),
  };
  interrupt.addEventListener('abort', alarm.ring);
  try {
    for (const attempt of [...state.running]) launch(control, attempt, true);
    if (request || undelivered(state).length > 0) await control.background.catchUpWithUser();
    do await workUntilOver(control, interrupt);
    while (!(await windUp(control)));
    if (isComplete(state)) await control.background.forgetRun();
    journal.append({ type: 'controller-ended' });
    return state;
  } catch (error) {
    await abandon(control, halted);
    throw error;
  } finally {
    allowSleep();
    stopNoting();
    clock.stop();
    panes.close();
    await Promise.all([alarm.close(), control.background.close(), pull.close()]);
    for (const watcher of watching) await watcher.close?.();
    journal.close();
  }
}

async function workUntilOver(control: Control, interrupt: AbortSignal): Promise<void> {
  const { engine, alarm, executing } = control;
  const { journal, workspace } = engine;
  const updateSharedBudget = shareBudget(workspace.run, journal.state);
  for (;;) {
    takeRequests(workspace.run, journal);
    await control.background.followPlan();
    if (interrupt.aborted && journal.state.halt?.kind !== 'stopped') journal.append({ type: 'stopped' });
    const decision = decide(journal.state, control.moment());
    const awaitsPull = control.pull.keepUp(decision.over);
    if (decision.over && !awaitsPull) return;
    journal.append(...decision.prepare.map((step) => prepareStep(engine, step, checksOfRun(engine.verifier))));
    journal.append(...decision.start.map((start) => ({ type: 'attempt-started' as const, ...start })));
    updateSharedBudget();
    for (const { id } of decision.start) launch(control, attemptOf(journal.state, id), false);
    for (const id of decision.stop) executing.get(id)?.stop.abort();
    await alarm.wait(decision.wakeAt);
  }
}

/** Returns whether the run is still over, as a person may have asked for more meanwhile. */
async function windUp({ engine, background, pull, moment }: Control): Promise<boolean> {
  await background.finish();
  takeRequests(engine.workspace.run, engine.journal);
  await background.followPlan();
  return decide(engine.journal.state, moment()).over && !pull.keepUp(true);
}

function launch({ engine, alarm, moment, executing }: Control, attempt: Attempt, adopted: boolean): void {
  const stop = new AbortController();
  const settled = execute(engine, activate(engine, attempt, { adopted, signal: stop.signal }))
    .then((ended) => {
      const ms = Math.round(Math.max(ended.ms ?? 0, moment().elapsed - attempt.startedAfter));
      engine.journal.append({ type: 'attempt-ended', id: attempt.id, ...ended, ms });
    })
    .catch(alarm.fail)
    .finally(() => executing.delete(attempt.id));
  executing.set(attempt.id, { stop, settled });
}

/** No agent may go on spending with nobody to count it. What cannot be journaled now is picked up by `resume`. */
async function abandon({ executing }: Control, halted: AbortController): Promise<void> {
  halted.abort();
  const attempts = [...executing.values()];
  for (const { stop } of attempts) stop.abort();
  await Promise.all(attempts.map(({ settled }) => settled));
}
