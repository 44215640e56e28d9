import { correctionBefore, owedCorrection } from '../core/correction.ts';
import type { Request } from '../core/events.ts';
import { refusal } from '../core/refusals.ts';
import { type RunState, type Task, taskOf } from '../core/state.ts';
import type { StepState } from '../core/step-state.ts';
import { shortName } from '../views/format.ts';
import { needId, type TaskView } from '../views/task-view.ts';
import type { Offer, Steering, Target } from './model.ts';

/** What a person may do about one thing that waits for them. */
export function steeringOfNeed(state: RunState, need: TaskView): Steering {
  const task = taskOf(state, need.key);
  const step = task.steps.get(need.step ?? '');
  // The target names a step only where the command line would name one too.
  const named = need.name === need.key || need.toolCall ? undefined : step?.rule.id;
  const target = { task: need.key, step: named, toolCall: need.toolCall?.number, seen: needId(state, need) };
  const name = named ? need.name : shortName(need);
  if (need.toolCall) return { target, name, offers: ['approve'], restarts: [], takes: 'reason' };
  const allowed = (request: Request): boolean => refusal(state, request) === undefined;
  const isAsking = need.cause === 'approval';
  const takes = isAsking ? 'reason' : wordsFor(task, step);
  const mends = takes === 'more';
  const skipsStep = named !== undefined && allowed({ type: 'skipped', ...target, reason: '' });
  const offers = offered({
    answer: need.cause === 'failure' && takes !== undefined && !mends,
    approve: isAsking,
    mend: mends,
    retry: !isAsking && !mends && allowed({ type: 'retried', ...target }),
    'start over': mayStartOver(state, task),
    'skip step': skipsStep,
    skip: !skipsStep,
  });
  // A story that is held may allow nothing but a skip, which takes no words.
  const carriesWords = offers.some((offer) => !offer.startsWith('skip'));
  return { target, name, takes: carriesWords ? takes : undefined, offers, restarts: restartsOf(state, task) };
}

/** What a person may ask of a task that is not waiting for them. What becomes of a call is up to its script. */
export function steeringOfTask(state: RunState, view: TaskView): Steering | undefined {
  const task = taskOf(state, view.key);
  const target: Target = { task: view.key, seen: '' };
  const name = shortName(view);
  if (view.kind === 'story' && view.commit && view.delivered && !view.undone)
    return { target, name, takes: 'wish', offers: ['rework', 'undo'], restarts: [] };
  if (view.kind === 'call' || view.state === 'done') return undefined;
  const takes = wordsFor(task, undefined);
  const isSetAside = view.state === 'skipped' || view.cause === 'takeover';
  const offers = offered({
    answer: !task.end && takes !== undefined,
    retry: isSetAside && refusal(state, { type: 'retried', ...target }) === undefined,
    'start over': mayStartOver(state, task),
    skip: !task.end,
  });
  const restarts = isSetAside || task.attempts.length > 0 ? restartsOf(state, task) : [];
  return offers.length > 0 ? { target, name, takes, offers, restarts } : undefined;
}

function wordsFor(task: Task, step: StepState | undefined): Steering['takes'] {
  if (step?.status === 'parked' && step.rule.kind === 'ask') {
    if (owedCorrection(task, step)) return 'more';
    return correctionBefore(task, step.rule.id) ? 'change' : undefined;
  }
  if (step?.status === 'parked' && step.wants?.kind === 'commit message') return 'commit message';
  if (step?.rule.kind === 'script' || (step?.rule.kind === 'command' && !step.rule.repair)) return undefined;
  if (![...task.steps.values()].some(({ rule }) => rule.kind === 'agent')) return undefined;
  return step?.status === 'parked' ? 'answer' : 'guidance';
}

function mayStartOver(state: RunState, task: Task): boolean {
  const hasWork = task.attempts.length > 0 || task.plan.hold !== undefined;
  return hasWork && refusal(state, { type: 'retried', task: task.plan.key, fresh: true }) === undefined;
}

function restartsOf(state: RunState, { plan, steps }: Task): string[] {
  return [...steps.keys()].filter((from) => refusal(state, { type: 'retried', task: plan.key, from }) === undefined);
}

function offered(offers: Partial<Record<Offer, boolean>>): Offer[] {
  return (Object.keys(offers) as Offer[]).filter((offer) => offers[offer]);
}
