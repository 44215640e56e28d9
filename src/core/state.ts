import type { AttemptEnd, AttemptStart, SkipCode, ToolCallAsked } from './events.ts';
import { reachable } from './graph.ts';
import type { PullState } from './pull-terms.ts';
import type { Base, EpicText, Layer, PlannedText, RunPlan, Settings, StepRule, TaskPlan } from './run-plan.ts';
import type { StepIn, StepState } from './step-state.ts';
import type { Guidance, Remark, Usage, WeeklyUsage } from './terms.ts';

export interface Attempt extends AttemptStart {
  startedAt: number;
  /** The run's `elapsed` when it started, plus any time that it has idled, so that its own time is the difference to now. */
  startedAfter: number;
  /** How long it has waited for a person to approve a tool call. */
  waitedMs: number;
  /** From when it only waited for the project's checks, in epoch milliseconds. */
  jobFreedAt?: number;
  end?: AttemptEnd & { at: number };
}

export interface ToolCall extends ToolCallAsked {
  /** From 1, through the whole run. */
  number: number;
  status: 'waiting' | 'approved' | 'rejected' | 'unanswered';
  /** Why it was rejected. */
  reason?: string;
}

export interface Spending extends Usage {
  ms: number;
}

export interface Task {
  plan: TaskPlan;
  /** The plan's needs, and any that triage added. */
  needs: string[];
  /** The needs that the board and the epics gave it when they were last read. */
  plannedNeeds: string[];
  steps: Map<string, StepState>;
  attempts: number[];
  /** Set once the task is over. With `byPlan`, it was skipped for `plan.skip`, and opens again if that goes. */
  end?: { kind: 'done' } | { kind: 'skipped'; reason: string; code?: SkipCode; byPlan?: boolean };
  branch?: string;
  commit?: string;
  delivered: boolean;
  /** Its landed commit, while that is withdrawn from the user's branch. */
  withdrawn?: string;
  /** How often a person has had it start over. With `hasOldWork`, it waits until its old work has been set aside. */
  startedOver?: { times: number; hasOldWork: boolean };
  guidance: Guidance[];
  /** What a person gave when the commit-msg hook refused ours. */
  commitMessage?: string;
  triaged: boolean;
  takenOver: boolean;
  /** The step that the person named, when they last took it over. */
  takeoverStep?: string;
  /** The task that must land first, because it is resolving a conflict in the same files. */
  behind?: string;
  /** It is new or has been parked, so its work should be rebased on the tip before it goes on. */
  stale: boolean;
  /** Undefined until it has a worktree. */
  base?: Base;
  /** Its base has moved since its code was last written or checked, so the next failure may be no fault of its own. */
  moved?: 'with the tip' | 'with its needs';
  /** Its work as it last passed the checks, for other stories to be built on. */
  snapshot?: string;
  /** Its work while the checks run on it. Other stories may be planned on that, but get no code written. */
  offered?: string;
  /** The layers that it could not be built on. It waits until they change. */
  refusedLayers?: Layer[];
  /** A person has let it go on without the stories in its base that will not land. */
  mayShed?: boolean;
  /**
   * The step that has passed while its checks have not, with its state before the pass, and the step that it was
   * repairing.
   */
  unchecked?: Pick<StepState, 'used' | 'session'> & { step: string; served?: string };
  /** Attempts that a person's request has overtaken. They are stopped, and their verdicts count for nothing. */
  overtaken: number[];
  spent: Spending;
  /** What counts against the story budget. A person's retry starts it again. */
  spentSinceRetry: Spending;
  /** Its latest attempt to end: how many had ended by then, and the tokens that the run had used. */
  lastEnd?: { order: number; runTokens: number };
}

export interface Halt {
  kind: 'paused' | 'stopped' | 'environment';
  reason: string;
  fix?: string;
}

export interface RunState {
  plan: RunPlan;
  settings: Settings;
  startedAt: number;
  /** Of the latest event. */
  at: number;
  elapsed: number;
  tasks: Map<string, Task>;
  /** The tasks that a scheduler must look at: not over, and not a call that has failed for good. */
  open: Set<Task>;
  pathLengths: Map<string, number>;
  /** The stories and epics that have been added or changed since the run's definition was written. */
  planned: { stories: Record<string, PlannedText>; epics: Record<string, EpicText> };
  /** The new id of each commit that has got one. */
  replayed: Map<string, string>;
  /** By id, from 1. */
  attempts: Map<number, Attempt>;
  running: Set<Attempt>;
  toolCalls: ToolCall[];
  /** How long nothing has run but agents that wait for a person to approve a tool call. */
  waitedMs: number;
  /** Until when each agent, or one model of it, is at its usage limit. The keys are from `limitedName`. */
  resting: Map<string, number>;
  /** By agent: what it last reported, and when. Undefined for one that has worked and reported nothing. */
  weekly: Map<string, (WeeklyUsage & { at: number }) | undefined>;
  /** By agent and model: its latest attempts, as long as all of them crashed alike before any work. */
  earlyCrashes: Map<string, { signature: string; attempts: Attempt[] }>;
  spent: Spending;
  halt?: Halt;
  deliveryBlock?: { reason: string; fix: string };
  /** It means something only with `settings.pr`. */
  pull: PullState;
  notices: { text: string; fix?: string }[];
  /** The task that runs the script, in a run of one. */
  script?: Task;
  /** A script's current phase. */
  phase?: string;
  /** The script's timers that have run out, each with its place among the `lastEnd.order` of the calls. */
  timers: Map<string, number>;
  requests: Set<string>;
  /** The last controller left in good order. */
  controllerEnded: boolean;
}

export function taskOf(state: RunState, key: string): Task {
  const task = state.tasks.get(key);
  if (!task) throw new Error(`The run has no task "${key}".`);
  return task;
}

export function stepOf(task: Task, id: string): StepState {
  const step = task.steps.get(id);
  if (!step) throw new Error(`Task "${task.plan.key}" has no step "${id}".`);
  return step;
}

export function attemptOf(state: RunState, id: number): Attempt {
  const attempt = state.attempts.get(id);
  if (!attempt) throw new Error(`The run has no attempt ${id}.`);
  return attempt;
}

export function stepsWith<Status extends StepState['status']>(task: Task, ...statuses: Status[]): StepIn<Status>[] {
  return [...task.steps.values()].filter((step): step is StepIn<Status> => statuses.includes(step.status as Status));
}

/** The step that a repair or triage step is working for. */
export function servedBy(task: Task, helper: string): StepState | undefined {
  return [...task.steps.values()].find((step) => step.awaits === helper);
}

/** The step itself, or the repair or triage step that it waits for. */
export function stepAtWork(task: Task, step: StepState): StepState {
  return step.awaits !== undefined && step.status === 'pending' ? stepAtWork(task, stepOf(task, step.awaits)) : step;
}

export function ruleOf(state: RunState, { task, step }: AttemptStart): StepRule {
  return stepOf(taskOf(state, task), step).rule;
}

export function flowOf({ steps }: Task): StepRule[] {
  return [...steps.values()].map(({ rule }) => rule);
}

export function remarksOf({ steps }: Task): Remark[] {
  return [...steps.values()].flatMap(({ remarks }) => remarks);
}

/** The keys of the tasks that this one needs, directly or through others. */
export function transitiveNeeds(state: RunState, key: string): Set<string> {
  return reachable(key, (each) => taskOf(state, each).needs);
}
