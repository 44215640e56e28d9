import { mayLand } from './ahead.ts';
import type { Event } from './events.ts';
import { pathLengths, reachable } from './graph.ts';
import { keepLayersAsNeeds } from './inferred-needs.ts';
import { unmetNeeds } from './readiness.ts';
import type { RunState, Task } from './state.ts';
import { attemptOf, taskOf, transitiveNeeds } from './state.ts';
import { moveTo } from './step-state.ts';
import { addTask, endTask, freshSteps, reopenReviews, reset } from './tasks.ts';

// How a run follows what the user does to its plan, and to the work that it has landed.

type EventOf<Type extends Event['type']> = Event & { type: Type };

const OF_THE_WORK = [
  'branch',
  'commitMessage',
  'withdrawn',
  'base',
  'moved',
  'snapshot',
  'offered',
  'refusedLayers',
  'mayShed',
  'unchecked',
] as const;

/** Why a task cannot join the run, or undefined if it can. */
export function refuseAddition(state: RunState, { plan, neededBy = [] }: EventOf<'story-added'>): string | undefined {
  if (state.tasks.has(plan.key)) return `${plan.key} is part of this run already.`;
  if (!state.plan.flows[plan.flow]) return `This run has no steps for ${plan.key}.`;
  const unknown = [...plan.needs, ...neededBy].find((key) => !state.tasks.has(key));
  if (unknown !== undefined) return `${unknown} is not part of this run.`;
  const before = reachable(plan.key, (key) => state.tasks.get(key)?.needs ?? plan.needs);
  const circular = neededBy.find((key) => before.has(key));
  return circular && `${plan.key} and ${circular} would wait for each other.`;
}

export function addStory(state: RunState, { plan, before, neededBy = [] }: EventOf<'story-added'>): void {
  addTask(state, plan);
  if (plan.story) state.planned.stories[plan.key] = plan.story;
  // Views and the scheduler both go by the order of the tasks.
  const all = [...state.tasks.values()];
  const place = all.findIndex((task) => task.plan.key === before);
  for (const task of place < 0 ? [] : all.slice(place, -1)) {
    state.tasks.delete(task.plan.key);
    state.tasks.set(task.plan.key, task);
    if (state.open.delete(task)) state.open.add(task);
  }
  for (const task of neededBy.map((key) => taskOf(state, key))) changeNeeds(task, (needs) => [...needs, plan.key]);
  reconsider(state);
}

export function reviseTask(state: RunState, { task: key, revision }: EventOf<'task-revised'>): void {
  const task = taskOf(state, key);
  const { hold, skip, closed, workedFrom, needs, story, passed } = revision;
  const wasSkipped = task.end?.kind === 'skipped' && task.end.byPlan;
  const wasHeld = task.plan.hold !== undefined;
  setPlannedNeeds(state, task, needs);
  task.plan = { ...task.plan, hold, skip, closed, workedFrom, ...(story && { story, title: story.title }) };
  if (story) state.planned.stories[key] = story;
  if (passed) {
    task.plan.passed = passed;
    task.steps = freshSteps(state, task.plan);
  }
  if (skip !== undefined && (wasSkipped || !task.end))
    endTask(state, task, { kind: 'skipped', reason: skip, byPlan: true });
  else if (wasSkipped && skip === undefined) reopen(state, task);
  task.stale ||= wasHeld && !hold;
  keepLayersAsNeeds(state, task);
  reconsider(state);
}

/** Only the difference is applied, so that needs from elsewhere, such as triage, stay unless they now close a cycle. */
function setPlannedNeeds(state: RunState, task: Task, planned: string[]): void {
  const gained = planned.filter((need) => !task.plannedNeeds.includes(need));
  const isKept = (need: string): boolean => planned.includes(need) || !task.plannedNeeds.includes(need);
  changeNeeds(task, (needs) => [...new Set([...needs.filter(isKept), ...gained])]);
  task.plannedNeeds = planned;
  task.stale ||= gained.length > 0;
  const { key } = task.plan;
  const before = gained.length > 0 ? transitiveNeeds(state, key) : new Set<string>();
  for (const other of before.has(key) ? [...before].map((each) => taskOf(state, each)) : []) {
    const isSound = (need: string): boolean =>
      other.plannedNeeds.includes(need) || !transitiveNeeds(state, need).has(other.plan.key);
    changeNeeds(other, (needs) => needs.filter(isSound));
  }
}

function changeNeeds(task: Task, change: (needs: string[]) => string[]): void {
  task.plan = { ...task.plan, needs: change(task.plan.needs) };
  task.needs = change(task.needs);
}

/**
 * The commit may have been replayed on the user's branch after it landed and before the attempt's end was journaled.
 */
export function noteLanded(state: RunState, task: Task): void {
  if (task.end?.kind !== 'done') return;
  task.commit &&= state.replayed.get(task.commit) ?? task.commit;
  task.withdrawn = undefined;
}

/** The task's commit is not to be on the user's branch. It is open again, so whatever needs it waits. */
export function withdraw(state: RunState, { task: key, hold }: EventOf<'withdrawn'>): void {
  const task = taskOf(state, key);
  task.withdrawn = task.commit;
  task.commit = undefined;
  // Its branch was deleted when it landed.
  task.branch = undefined;
  task.plan = { ...task.plan, hold };
  for (const step of task.steps.values()) if (step.rule.kind === 'land') reset(step);
  reopen(state, task);
  for (const other of state.open) other.stale ||= other.needs.includes(key);
  if (hold) warnOfWithdrawal(state, task);
}

/** Work that was begun on the commit may meet its lines again in a conflict, and an agent would think that they belong. */
function warnOfWithdrawal(state: RunState, { plan, withdrawn = '' }: Task): void {
  const commit = withdrawn.slice(0, 10);
  const text = [
    `The user has undone commit ${commit} (${plan.key}) on their branch, and this work may have been begun on top of it.`,
    "Unless HEAD's files have that code again, its features and tests are meant to be gone, whatever is said above about keeping both sides, and to bring them back is a serious fault.",
    `A conflict may show its lines as if they were this work's own: \`git show ${commit}\` tells them apart.`,
    'If this work only uses a small helper from it, write what is needed as part of this work. If it needs the undone feature itself, you are blocked.',
  ].join(' ');
  for (const other of state.tasks.values()) {
    const isUndelivered = !other.delivered && other.end?.kind !== 'skipped' && hasWork(other);
    if (isUndelivered && other.plan.key !== plan.key && !isWithdrawn(other))
      other.guidance.push({ kind: 'hint', text });
  }
}

export function restore(state: RunState, { task: key, commit }: EventOf<'restored'>): void {
  const task = taskOf(state, key);
  Object.assign(task, { commit, withdrawn: undefined, delivered: true, end: { kind: 'done' } } satisfies Partial<Task>);
  task.plan = { ...task.plan, hold: undefined };
  for (const step of task.steps.values()) if (step.rule.kind === 'land') moveTo(step, { status: 'passed' });
  state.open.delete(task);
  reconsider(state);
}

/** The user has taken its commit off their branch, and has not asked for it to be built again. */
export function isWithdrawn(task: Task): boolean {
  return task.plan.hold?.code === 'withdrawn';
}

/** The tasks that have landed on top of a withdrawn one, and are not delivered. */
export function strandedTasks(state: RunState): Task[] {
  if (![...state.open].some(isWithdrawn)) return [];
  const isMissing = (task: Task): boolean => isWithdrawn(task) && !task.end;
  return [...state.tasks.values()].filter(
    (task) =>
      task.commit !== undefined &&
      !task.delivered &&
      [...transitiveNeeds(state, task.plan.key)].some((key) => isMissing(taskOf(state, key))),
  );
}

/** Forgets all that was done for a task. Its work is set aside before its next attempt. */
export function startOver(state: RunState, task: Task): void {
  const { passed, passedOnBoard = passed } = task.plan;
  task.plan = {
    ...task.plan,
    passed: passedOnBoard,
    repairing: undefined,
    workedFrom: undefined,
    hold: undefined,
    base: undefined,
  };
  task.steps = freshSteps(state, task.plan);
  task.guidance = task.guidance.filter(({ seen }) => !seen);
  task.triaged = false;
  for (const field of OF_THE_WORK) task[field] = undefined;
  task.startedOver = { times: (task.startedOver?.times ?? 0) + 1, hasOldWork: true };
}

/** A person wants the work although its story has changed, so it is judged again. */
export function keepOutdatedWork(task: Task): void {
  task.plan = { ...task.plan, hold: undefined, workedFrom: undefined };
  reopenReviews(task);
}

/**
 * Whether an agent has worked on it since it last started over, in this run or in the one that it was inherited from.
 */
export function hasWork(task: Task): boolean {
  const isInherited = task.plan.passedOnBoard !== undefined && !task.startedOver;
  return isInherited || [...task.steps.values()].some(({ history }) => history.length > 0);
}

/** Whether its work may become a commit now. The plan can change while it waits for its turn, or for its checks. */
export function mayCommit(state: RunState, task: Task): boolean {
  return !task.end && !task.plan.hold && !task.startedOver?.hasOldWork && mayLand(state, task);
}

function reopen(state: RunState, task: Task): void {
  Object.assign(task, { end: undefined, delivered: false, stale: true } satisfies Partial<Task>);
  state.open.add(task);
}

/**
 * A retrospective is passed over while its epic is unfinished. This opens it again once it has a new story to wait for.
 */
function reconsider(state: RunState): void {
  for (const task of state.tasks.values()) {
    const wasPassedOver = task.plan.kind === 'epic' && task.end?.kind === 'done' && !task.commit;
    if (!wasPassedOver || task.attempts.some((id) => attemptOf(state, id).agent)) continue;
    if (unmetNeeds(state, task).length === 0) continue;
    task.steps = freshSteps(state, task.plan);
    reopen(state, task);
  }
  state.pathLengths = pathLengths([...state.tasks.values()].map(({ plan }) => plan));
}
