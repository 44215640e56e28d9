import type { AttemptEnd, AttemptStart, SessionRef } from './events.ts';
import type { Merge, RunPlan, Settings, StepRule, TaskPlan } from './graph.ts';
import type { Json, Remark, Usage } from './terms.ts';

export interface Attempt extends AttemptStart {
  startedAt: number;
  /** The run's `elapsed` when it started. */
  startedAfter: number;
  end?: AttemptEnd & { at: number };
}

export interface StepState {
  rule: StepRule;
  /** `asking` and `parked` both wait for a person. */
  status: 'pending' | 'running' | 'asking' | 'parked' | 'passed' | 'skipped';
  /** The question, or why it is parked. */
  reason?: string;
  conditionHolds?: boolean;
  /** Attempts judged in all, and those that count against the limit in this round. */
  judged: number;
  used: number;
  opensRound: boolean;
  /** The last attempt, the last one judged, and the last if it was cut off before a verdict. */
  last?: number;
  lastJudged?: number;
  cutOff?: number;
  failure?: string;
  merge?: Merge;
  /** The repair or triage step that must pass before this one's next attempt. */
  awaits?: string;
  session?: SessionRef & { agent: string };
  /** Triage chose this agent. */
  agent?: string;
  /** Attempts in a row that ended with no verdict, by cause, and when the next may start. */
  setbacks: { transient: number; interrupted: number; limit: number };
  notBefore?: number;
  byHand?: boolean;
  /** The attempt whose agent finished, and whose gate has yet to. */
  unjudged?: number;
  /** What a person answered when it was parked. */
  answer?: string;
  /** One of its attempts since it last passed has changed the code. */
  changedCode?: boolean;
  output?: Json;
  remarks: Remark[];
}

export interface Spending extends Usage {
  ms: number;
}

export interface Task {
  plan: TaskPlan;
  /** The plan's needs, and any that triage added. */
  needs: string[];
  steps: Map<string, StepState>;
  attempts: number[];
  /** Set once the task is over. */
  end?: { kind: 'done' } | { kind: 'skipped'; reason: string };
  branch?: string;
  commit?: string;
  delivered: boolean;
  guidance: string[];
  triaged: boolean;
  takenOver: boolean;
  /** The task that its landing stands back for. */
  behind?: string;
  /** It was set aside, so its worktree should catch up with the tip before it goes on. */
  stale: boolean;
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
  /** By id, from 1. */
  attempts: Map<number, Attempt>;
  running: Set<Attempt>;
  /** Until when each agent is at its usage limit. */
  resting: Map<string, number>;
  spent: Spending;
  halt?: Halt;
  deliveryBlock?: { reason: string; fix: string };
  notices: { text: string; fix?: string }[];
  /** The task that runs the script, in a run of one. */
  script?: Task;
  /** A script's current phase. */
  phase?: string;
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

export function isBehindUs(step: StepState): boolean {
  return step.status === 'passed' || step.status === 'skipped';
}

export function stepsWith(task: Task, ...statuses: StepState['status'][]): StepState[] {
  return [...task.steps.values()].filter((step) => statuses.includes(step.status));
}

/** The step that a repair or triage step is working for. */
export function servedBy(task: Task, helper: string): StepState | undefined {
  return [...task.steps.values()].find((step) => step.awaits === helper);
}
