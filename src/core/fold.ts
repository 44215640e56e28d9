import { moveBase } from './ahead.ts';
import type { AttemptStart, Stamped } from './events.ts';
import { pathLengths } from './graph.ts';
import { keepLayersAsNeeds } from './inferred-needs.ts';
import { endAttempt } from './outcomes.ts';
import { applyPullEvent, noPull, reopenPull } from './pull-request.ts';
import { applyRequest } from './requests.ts';
import { noteLanded, restore, reviseTask, withdraw } from './revisions.ts';
import { writesCode } from './run-plan.ts';
import { noteTimer } from './scripts.ts';
import { type Attempt, attemptOf, type RunState, stepOf, taskOf } from './state.ts';
import { addRemarks, moveTo } from './step-state.ts';
import { addTask, finishIfComplete, noSpending, park } from './tasks.ts';
import { addToolCall, countWaits, settleToolCall } from './tool-calls.ts';

export function beginState({ plan, at }: Stamped & { type: 'run-started' }): RunState {
  const state: RunState = {
    plan,
    settings: plan.settings,
    startedAt: at,
    at,
    elapsed: 0,
    tasks: new Map(),
    open: new Set(),
    pathLengths: pathLengths(plan.tasks),
    planned: { stories: {}, epics: {} },
    replayed: new Map(),
    attempts: new Map(),
    running: new Set(),
    toolCalls: [],
    waitedMs: 0,
    timers: new Map(),
    resting: new Map(),
    weekly: new Map(),
    earlyCrashes: new Map(),
    spent: noSpending(),
    pull: noPull(),
    notices: [],
    requests: new Set(),
    controllerEnded: false,
  };
  for (const task of plan.tasks) addTask(state, task);
  for (const task of state.open) keepLayersAsNeeds(state, task);
  return state;
}

/** Folds one event into the state. It works in place, since a copy per event would make long runs quadratic. */
export function apply(state: RunState, event: Stamped): void {
  countWaits(state, event.elapsed);
  state.at = event.at;
  state.elapsed = event.elapsed;
  reopenPull(state, event);
  switch (event.type) {
    case 'run-started':
      throw new Error('A run starts only once.');
    case 'task-added':
      if (event.rules) state.plan.flows[event.task.flow] = event.rules;
      addTask(state, event.task);
      return;
    case 'task-revised':
      reviseTask(state, event);
      return;
    case 'epic-revised':
      state.planned.epics[event.epic.id] = event.epic;
      return;
    case 'work-discarded': {
      const task = taskOf(state, event.task);
      task.startedOver &&= { ...task.startedOver, hasOldWork: false };
      return;
    }
    case 'withdrawn':
      withdraw(state, event);
      return;
    case 'restored':
      restore(state, event);
      return;
    case 'condition-judged': {
      const task = taskOf(state, event.task);
      const step = stepOf(task, event.step);
      step.conditionHolds = event.holds;
      if (!event.holds) moveTo(step, { status: 'skipped' });
      finishIfComplete(state, task);
      return;
    }
    case 'approval-asked':
      moveTo(stepOf(taskOf(state, event.task), event.step), { status: 'asking', reason: event.question });
      return;
    case 'tool-call-asked':
      addToolCall(state, event);
      return;
    case 'tool-call-withdrawn':
      settleToolCall(state, event.toolCall, 'unanswered');
      return;
    case 'timer-fired':
      noteTimer(state, event.timer);
      return;
    case 'step-parked': {
      const task = taskOf(state, event.task);
      park(state, task, stepOf(task, event.step), event.reason);
      return;
    }
    case 'attempt-started':
      startAttempt(state, event);
      return;
    case 'attempt-ended':
      endAttempt(state, event);
      noteLanded(state, taskOf(state, attemptOf(state, event.id).task));
      return;
    case 'attempt-idled':
      attemptOf(state, event.attempt).startedAfter += event.ms;
      return;
    case 'job-freed':
      attemptOf(state, event.attempt).jobFreedAt ??= event.at;
      return;
    case 'work-offered':
    case 'work-checked':
      noteWork(state, event);
      return;
    case 'base-moved':
      moveBase(taskOf(state, event.task), event.base);
      return;
    case 'replayed':
      for (const [before, after] of Object.entries(event.commits)) state.replayed.set(before, after);
      for (const task of state.tasks.values()) task.commit &&= event.commits[task.commit] ?? task.commit;
      return;
    case 'delivered':
      for (const key of event.tasks) taskOf(state, key).delivered = true;
      state.deliveryBlock = undefined;
      return;
    case 'delivery-blocked':
      state.deliveryBlock = { reason: event.reason, fix: event.fix };
      return;
    case 'pushed':
    case 'pull-seen':
    case 'ci-read':
    case 'replied':
    case 'pull-blocked':
    case 'pull-unblocked':
    case 'pull-settled':
      applyPullEvent(state, event);
      return;
    case 'noticed':
      state.notices.push({ text: event.text, fix: event.fix });
      return;
    case 'logged':
      if (event.phase) state.phase = event.text;
      return;
    case 'controller-ended':
      state.controllerEnded = true;
      return;
    default:
      if (event.request) state.requests.add(event.request);
      applyRequest(state, event);
      return;
  }
}

function startAttempt(state: RunState, start: AttemptStart): void {
  const task = taskOf(state, start.task);
  const step = stepOf(task, start.step);
  // With the spread first, V8 gives each such object a shape of its own, which makes a long run slow to read.
  const attempt: Attempt = { startedAt: state.at, startedAfter: state.elapsed, waitedMs: 0, ...start };
  state.attempts.set(attempt.id, attempt);
  state.running.add(attempt);
  task.attempts.push(attempt.id);
  task.behind = undefined;
  task.refusedLayers = undefined;
  if (step.rule.role === 'main' && writesCode(step.rule)) task.snapshot = undefined;
  if (step.rule.role !== 'triage') task.stale = false;
  moveTo(step, { status: 'running', attempt: attempt.id });
  step.history.push({ id: attempt.id, judged: false });
  step.opensRound = false;
  if (start.agent && step.rule.role !== 'triage') for (const item of task.guidance) item.seen = true;
}

function noteWork(state: RunState, event: Stamped & { type: 'work-offered' | 'work-checked' }): void {
  const task = taskOf(state, attemptOf(state, event.attempt).task);
  if (task.overtaken.includes(event.attempt)) return;
  if (event.type === 'work-offered') {
    task.offered = event.snapshot;
    return;
  }
  if (task.unchecked) addRemarks(stepOf(task, task.unchecked.step), event.remarks ?? []);
  Object.assign(task, { snapshot: task.offered, unchecked: undefined, moved: undefined });
}
