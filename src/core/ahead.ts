import { type Moment, runCapReached, storyCapReached } from './budget.ts';
import type { AttemptStart } from './events.ts';
import { reachable } from './graph.ts';
import { dueSteps, unmetNeeds } from './readiness.ts';
import { type Base, type Layer, writesCode } from './run-plan.ts';
import { type RunState, stepsWith, type Task, taskOf } from './state.ts';
import { isOver } from './step-state.ts';
import { weeklyUsages } from './weekly.ts';

// A story may start on needs that are still in review. It may land only once they have landed.

/** The longest chain of unlanded stories that a story may be built on. */
const MOST_LAYERS = 2;
/** Once this share of a budget is spent, no story is built ahead, since that work may have to be done again. */
const NEARLY_SPENT = 0.8;
/** The same for a weekly allowance, in percentage points before its budget or its end. */
const WEEKLY_MARGIN = 10;

/** Whether the run may build on unlanded work now. */
export function mayBuildAhead(state: RunState, moment: Moment): boolean {
  const { ahead, jobs, budget } = state.settings;
  if (!ahead || jobs === 1 || runCapReached(state, moment, NEARLY_SPENT)) return false;
  if ([...state.resting.values()].some((until) => until > moment.now)) return false;
  const nearLimit = (budget.weekly ?? 100) - WEEKLY_MARGIN;
  return [...weeklyUsages(state, moment).values()].every((usage) => !usage || usage.percent < nearLimit);
}

/**
 * The unlanded work that a task's next attempt is to be built on, lowest first, or undefined if it may not start.
 * `ahead` is from `mayBuildAhead`.
 */
export function layersToStartOn(state: RunState, task: Task, moment: Moment, ahead: boolean): Layer[] | undefined {
  if (!task.mayShed && lostLayers(state, task).length > 0) return undefined;
  function layerOf(need: Task): Layer | undefined {
    const snapshot = need.snapshot ?? need.offered;
    if (snapshot === undefined || !mayBeBuiltOn(state, need, moment)) return undefined;
    if (need.snapshot !== undefined) return { task: need.plan.key, snapshot };
    return dueSteps(task).every(({ rule }) => rule.plans)
      ? { task: need.plan.key, snapshot, unchecked: true }
      : undefined;
  }
  const layers = layersUnder(state, task, layerOf, ahead && task.plan.kind === 'story' ? MOST_LAYERS : 0);
  return layers?.length && isSameStack(layers, task.refusedLayers ?? []) ? undefined : layers;
}

export function mayLand(state: RunState, task: Task): boolean {
  return unmetNeeds(state, task).length === 0 && lostLayers(state, task).length === 0;
}

function layersUnder(
  state: RunState,
  task: Task,
  layerOf: (need: Task) => Layer | undefined,
  depth: number,
): Layer[] | undefined {
  const layers = new Map<string, Layer>();
  for (const key of unmetNeeds(state, task)) {
    const need = taskOf(state, key);
    const top = depth > 0 && layerOf(need);
    const below = top && layersUnder(state, need, layerOf, depth - 1);
    if (!top || !below) return undefined;
    for (const layer of [...below, top]) layers.set(layer.task, layer);
  }
  return [...layers.values()];
}

/** A story may be built on once only its review and its landing are left, and neither waits for a person. */
function mayBeBuiltOn(state: RunState, need: Task, moment: Moment): boolean {
  if (need.plan.hold || need.takenOver || stepsWith(need, 'parked').length > 0 || storyCapReached(state, need, moment))
    return false;
  const left = [...need.steps.values()].filter((step) => step.rule.role === 'main' && !isOver(step));
  return left.every(({ rule }) => rule.kind !== 'ask' && !writesCode(rule)) && lostLayers(state, need).length === 0;
}

/** The stories in a task's base that have not landed. */
export function builtOn(state: RunState, { base }: Task): string[] {
  return (base?.on ?? []).map(({ task }) => task).filter((key) => state.tasks.get(key)?.end?.kind !== 'done');
}

/** The stories in a task's base that will not land before it, because they were skipped or are no part of this run. */
export function lostLayers(state: RunState, task: Task): string[] {
  const unlanded = builtOn(state, task);
  if (unlanded.length === 0) return [];
  const awaited = reachable(task.plan.key, (key) => unmetNeeds(state, taskOf(state, key)));
  return unlanded.filter((key) => !awaited.has(key));
}

/** The stories in a task's base whose code, as that base has it, must go from its work. */
export function layersToShed(state: RunState, task: Task): string[] {
  const discarded = (task.base?.on ?? []).filter((layer) => layer.discarded).map((layer) => layer.task);
  return [...new Set([...lostLayers(state, task), ...discarded])];
}

export function isSameStack(one: Layer[], other: Layer[]): boolean {
  return one.length === other.length && one.every(({ snapshot }) => other.some((each) => each.snapshot === snapshot));
}

/**
 * When the newest work of its needs cannot be combined, an attempt may stay on its old base if that has some version of
 * each of them.
 */
export function mayStayOnBase({ base }: Task, { on = [], sheds }: AttemptStart): boolean {
  const hasVersionOf = ({ task, snapshot }: Layer): boolean =>
    base?.on.some((own) => own.task === task && (!own.unchecked || own.snapshot === snapshot)) ?? false;
  return !sheds && on.every(hasVersionOf);
}

export function moveBase(task: Task, base: Base): void {
  if (task.base?.on.length) task.moved = 'with its needs';
  else if (task.base) task.moved ??= 'with the tip';
  task.base = base;
  task.mayShed = false;
}
