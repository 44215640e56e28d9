import { builtOn, lostLayers } from './ahead.ts';
import { owedCorrection } from './correction.ts';
import type { Request } from './events.ts';
import { rejection, takeAnswer } from './guidance.ts';
import { keepLayersAsNeeds } from './inferred-needs.ts';
import { addStory, isWithdrawn, keepOutdatedWork, startOver } from './revisions.ts';
import { writesCode } from './run-plan.ts';
import { openCalls, rerunScript } from './scripts.ts';
import { type RunState, stepAtWork, stepOf, stepsWith, type Task, taskOf } from './state.ts';
import type { StepState } from './step-state.ts';
import { isOver, missedItsRepair, moveTo, nextAttemptOf, noSetbacks, repairOf } from './step-state.ts';
import {
  finishIfComplete,
  fromStep,
  hasUnreviewedCode,
  noSpending,
  openRound,
  park,
  reopenReviews,
  reset,
  stepsUpTo,
} from './tasks.ts';
import { settleToolCall } from './tool-calls.ts';

export function applyRequest(state: RunState, request: Request): void {
  switch (request.type) {
    case 'paused':
      state.halt ??= { kind: 'paused', reason: 'The run was paused.' };
      return;
    case 'stopped':
      state.halt = { kind: 'stopped', reason: 'The run was stopped.' };
      return;
    case 'resumed':
      resume(state, request);
      return;
    case 'story-added':
      addStory(state, request);
      return;
    default:
      if ('toolCall' in request && request.toolCall !== undefined)
        settleToolCall(state, request.toolCall, request.type, 'text' in request ? request.text : undefined);
      else steer(state, taskOf(state, request.task), request);
      return;
  }
}

function resume(state: RunState, { settings, edited = false }: Request & { type: 'resumed' }): void {
  rerunScript(state, edited);
  state.halt = undefined;
  state.controllerEnded = false;
  state.settings = { ...state.settings, ...settings, budget: { ...state.settings.budget, ...settings?.budget } };
  // The user may have changed account or plan, and finding out costs one refused request.
  state.resting.clear();
  state.earlyCrashes.clear();
  for (const step of [...state.open].flatMap((task) => [...task.steps.values()])) {
    step.setbacks = noSetbacks();
    if (step.status === 'pending') step.notBefore = undefined;
  }
}

function steer(state: RunState, task: Task, request: Extract<Request, { task: string }>): void {
  const step = request.step === undefined ? undefined : stepOf(task, request.step);
  const asking = step ? [step] : stepsWith(task, 'asking').slice(0, 1);
  switch (request.type) {
    case 'retried':
      if (request.fresh || isWithdrawn(task)) {
        overtake(state, task);
        discardLayers(state, task);
        reviewDependentsAgain(state, task);
        startOver(state, task);
      } else if (task.plan.hold) keepOutdatedWork(task);
      if (request.text) takeAnswer(task, request.text, step && stepAtWork(task, step));
      if (request.from !== undefined) startFrom(state, task, request.from);
      if (step) retryStep(state, task, stepOf(task, step.rule.id));
      else free(state, task);
      shedLostLayers(state, task);
      return;
    case 'answered': {
      const freed = takeAnswer(task, request.text, step && stepAtWork(task, step));
      if (freed.length > 0) free(state, task, freed);
      return;
    }
    case 'skipped':
      if (step) skipStep(state, task, step);
      else skipTask(state, task, request);
      return;
    case 'approved':
      for (const step of asking) moveTo(step, { status: 'passed' });
      finishIfComplete(state, task);
      return;
    case 'rejected':
      if (request.text) task.guidance.push({ kind: 'rejection', text: request.text });
      for (const step of asking) {
        step.failure = rejection(request.text);
        step.sameCode = undefined;
        park(state, task, step, step.failure, request.text ? { kind: 'correction' } : undefined);
      }
      return;
    case 'taken-over':
      task.takenOver = true;
      task.takeoverStep = request.step;
      return;
    case 'handed-back':
      handBack(state, task);
      return;
    default:
      request satisfies never;
  }
}

/**
 * Retries one step. If it is over, it is done again with the steps after it. Steps that run in parallel to it go on.
 */
function retryStep(state: RunState, task: Task, step: StepState): void {
  const stuck = stepAtWork(task, step);
  if (isOver(step)) startFrom(state, task, step.rule.id, fromStep(task, step.rule.id));
  free(state, task, stuck.status === 'parked' ? [stuck] : []);
}

/**
 * Lets a task, and those built on it, go on without the needs that will not land. Each repeats the step that wrote its
 * code.
 */
function shedLostLayers(state: RunState, retried: Task): void {
  if (lostLayers(state, retried).length === 0) return;
  for (const task of [retried, ...tasksBuiltOn(state, retried)]) {
    const lost = lostLayers(state, task);
    if (lost.length === 0 || task.takenOver || task.mayShed) continue;
    const text = `This story was begun on top of ${lost.join(', ')}, which will not land. That code is gone from this folder, and so are this story's changes to it. Make the story work without it.`;
    makeFitAgain(state, task, text);
    task.mayShed = true;
  }
}

/** When a story starts over, the stories built on its old work must be written and reviewed again. */
function discardLayers(state: RunState, restarted: Task): void {
  const { key } = restarted.plan;
  for (const task of tasksBuiltOn(state, restarted)) {
    const { base } = task;
    if (!base || task.takenOver || base.on.some((layer) => layer.task === key && layer.discarded)) continue;
    task.base = { ...base, on: base.on.map((layer) => (layer.task === key ? { ...layer, discarded: true } : layer)) };
    const text = `This story was begun on top of work of ${key} that has since been thrown away. That code is gone from this folder, and so are this story's changes that rested on it. Make the story work with what is here now.`;
    makeFitAgain(state, task, text);
  }
}

function makeFitAgain(state: RunState, task: Task, hint: string): void {
  const main = [...task.steps.values()].filter(({ rule }) => rule.role === 'main');
  // A step may be due again already, because another need was lost before this one. The task goes back no further.
  const hasWritten = ({ rule, status, judged }: StepState): boolean =>
    status === 'passed' || (judged > 0 && rule.needs.every((need) => isOver(stepOf(task, need))));
  const redo = main.findLast((step) => writesCode(step.rule) && hasWritten(step)) ?? main[0];
  if (redo) startFrom(state, task, redo.rule.id);
  task.guidance.push({ kind: 'hint', text: hint });
  task.stale = true;
}

/** Stories that were approved on top of a withdrawn one will now land on other code than their reviewer saw. */
function reviewDependentsAgain(state: RunState, need: Task): void {
  if (!isWithdrawn(need)) return;
  for (const task of state.open)
    if (task.plan.kind === 'story' && task.needs.includes(need.plan.key)) reopenReviews(task);
}

function tasksBuiltOn(state: RunState, { plan }: Task): Task[] {
  return [...state.open].filter((task) => builtOn(state, task).includes(plan.key));
}

function skipTask(state: RunState, task: Task, why: Request & { type: 'skipped' }): void {
  for (const call of task === state.script ? openCalls(state) : []) skipTask(state, call, why);
  overtake(state, task);
  reviewDependentsAgain(state, task);
  task.end = { kind: 'skipped', reason: why.reason, code: why.code };
  for (const other of tasksBuiltOn(state, task)) other.mayShed = false;
  state.open.delete(task);
}

function skipStep(state: RunState, task: Task, step: StepState): void {
  const helper = stepAtWork(task, step);
  overtake(state, task, [step, helper]);
  reset(helper);
  step.awaits = undefined;
  moveTo(step, { status: 'skipped', byPerson: true });
}

function free(state: RunState, task: Task, steps = stepsWith(task, 'parked')): void {
  for (const step of steps) {
    const correction = owedCorrection(task, step);
    if (missedItsRepair(step) && step.rule.kind !== 'land') step.awaits = repairOf(step);
    openRound(step);
    if (correction && 'repair' in correction) step.awaits = correction.repair;
    else if (correction) startFrom(state, task, correction.redo);
  }
  task.end = undefined;
  task.takenOver = false;
  task.stale = true;
  task.needs = [...task.plan.needs];
  keepLayersAsNeeds(state, task);
  task.spentSinceRetry = noSpending();
  state.open.add(task);
}

/**
 * Makes a task go on from the step `from`. Its running attempts are overtaken: those of `undone`, or else all of them.
 */
function startFrom(state: RunState, task: Task, from: string, undone?: StepState[]): void {
  const helpers = [...task.steps.values()].filter((step) => step.rule.role !== 'main');
  overtake(state, task, undone && [...undone, ...helpers]);
  for (const step of stepsUpTo(task, from).filter((each) => !isOver(each))) {
    moveTo(step, { status: 'skipped' });
    step.awaits = undefined;
  }
  for (const step of [...fromStep(task, from), ...helpers]) {
    reset(step);
    Object.assign(step, {
      remarks: [],
      history: [],
      merge: undefined,
      sameCode: undefined,
      conditionHolds: undefined,
    });
  }
  if (hasUnreviewedCode(task)) reopenReviews(task);
  for (const step of task.steps.values()) step.changedCode = undefined;
  if (task.unchecked && !isOver(stepOf(task, task.unchecked.step))) task.unchecked = undefined;
}

function overtake(state: RunState, task: Task, only?: StepState[]): void {
  for (const step of stepsWith(task, 'running').filter((each) => only?.includes(each) ?? true)) {
    task.overtaken.push(step.attempt);
    moveTo(step, { status: 'pending', next: { kind: 'work', after: state.attempts.get(step.attempt)?.continues } });
  }
}

/** The step that a person takes over: the one that they named, or else the last that an agent worked on. */
export function stepToTakeOver(state: RunState, task: Task): StepState | undefined {
  if (task.takeoverStep !== undefined) return stepOf(task, task.takeoverStep);
  return task.attempts
    .map((id) => task.steps.get(state.attempts.get(id)?.step ?? ''))
    .findLast((step) => step?.rule.kind === 'agent' && step.rule.role !== 'triage');
}

function handBack(state: RunState, task: Task): void {
  const step = stepToTakeOver(state, task);
  free(state, task);
  task.stale = false;
  if (!step) return;
  if (isOver(step)) {
    // No gate is left to say what the session did to the code.
    reopenReviews(task);
    return;
  }
  moveTo(step, { status: 'pending', next: { kind: 'judge by hand', after: nextAttemptOf(step).after } });
  step.awaits = undefined;
}
