import { stepsAfter, stepsBefore } from './graph.ts';
import { isInference } from './inferred-needs.ts';
import type { TaskPlan } from './run-plan.ts';
import { flowOf, type RunState, type Spending, stepOf, stepsWith, type Task } from './state.ts';
import type { StepState, Wanted } from './step-state.ts';
import { isOver, moveTo, nextAttemptOf, noSetbacks } from './step-state.ts';

export function noSpending(): Spending {
  return { usd: 0, tokens: 0, ms: 0 };
}

/** A task's steps before any attempt of this run. */
export function freshSteps(state: RunState, plan: TaskPlan): Task['steps'] {
  const steps = new Map<string, StepState>();
  for (const rule of state.plan.flows[plan.flow] ?? []) {
    const earlier = plan.passed?.[rule.id];
    steps.set(rule.id, {
      rule,
      ...(earlier ? { status: 'passed' } : { status: 'pending', next: { kind: 'work' } }),
      history: [],
      judged: 0,
      used: 0,
      opensRound: true,
      setbacks: noSetbacks(),
      output: earlier?.output,
      remarks: earlier?.remarks ?? [],
    });
  }
  return steps;
}

export function addTask(state: RunState, plan: TaskPlan): void {
  const steps = freshSteps(state, plan);
  const task: Task = {
    plan,
    needs: [...plan.needs],
    plannedNeeds: plan.needs,
    startedOver: plan.startsOver ? { times: 1, hasOldWork: true } : undefined,
    steps,
    attempts: [],
    commit: plan.commit,
    base: plan.base,
    delivered: false,
    guidance: (plan.guidance ?? []).map((item) => ({ ...item })),
    commitMessage: plan.commitMessage,
    triaged: false,
    takenOver: false,
    stale: true,
    overtaken: [],
    spent: noSpending(),
    spentSinceRetry: noSpending(),
  };
  if (plan.repairing) {
    const step = stepOf(task, plan.repairing.step);
    const { failure, merge, evidence, by } = plan.repairing;
    Object.assign(step, { awaits: by ?? step.rule.repair, repairBy: by, failure, evidence, merge });
    // The earlier run may have begun the repair.
    if (step.awaits) stepOf(task, step.awaits).changedCode = passedReviews(task).length > 0;
  }
  state.tasks.set(plan.key, task);
  if ([...steps.values()].some(({ rule }) => rule.kind === 'script')) state.script = task;
  if (plan.skip !== undefined) {
    task.end = { kind: 'skipped', reason: plan.skip, byPlan: true };
    return;
  }
  state.open.add(task);
  finishIfComplete(state, task);
}

/** An earlier run built it, and this run has no step that could mend it. */
export function hasOnlyLanding({ steps }: Task): boolean {
  return [...steps.values()].every(({ rule }) => rule.kind === 'land');
}

export function finishIfComplete(state: RunState, task: Task): void {
  if ([...task.steps.values()].some((step) => step.rule.role === 'main' && !isOver(step))) return;
  endTask(state, task, { kind: 'done' });
}

export function endTask(state: RunState, task: Task, end: NonNullable<Task['end']>): void {
  task.end = end;
  state.open.delete(task);
}

export function park(state: RunState, task: Task, step: StepState, reason: string, wants?: Wanted): void {
  if (isInference(task)) {
    task.branch = undefined;
    const skipped = `No needs were inferred, so the board's order holds. ${reason}`;
    endTask(state, task, { kind: 'skipped', reason: skipped });
    return;
  }
  moveTo(step, { status: 'parked', reason, wants, next: nextAttemptOf(step) });
  // A call's script is told that it has failed and moves on, so the call does not wait for a person.
  if (task.plan.kind === 'call') state.open.delete(task);
}

/** Gives a step all its attempts again. What it has learnt (the failure, the session) stays. */
export function openRound(step: StepState): void {
  moveTo(step, { status: 'pending', next: nextAttemptOf(step) });
  step.used = 0;
  step.opensRound = true;

  step.setbacks = noSetbacks();
}

/** Makes a step start over, as if nothing had been tried. */
export function reset(step: StepState): void {
  moveTo(step, { status: 'pending', next: { kind: 'work' } });
  openRound(step);
  step.failure = undefined;
  step.evidence = undefined;
  step.repairBy = undefined;
  step.awaits = undefined;
  step.session = undefined;

  step.output = undefined;
}

/** A step and all that follow from it. */
export function fromStep(task: Task, id: string): StepState[] {
  return [id, ...stepsAfter(flowOf(task), id)].map((each) => stepOf(task, each));
}

export function passedReviews(task: Task): StepState[] {
  return stepsWith(task, 'passed').filter(({ rule }) => rule.vouches);
}

/** Code that earlier steps vouched for has changed, so they and what follows them run again. */
export function reopenReviews(task: Task): void {
  for (const step of passedReviews(task).flatMap((review) => fromStep(task, review.rule.id))) {
    if (step.status === 'passed') reset(step);
  }
}

/** A step that has not passed has changed the code since it was vouched for. */
export function hasUnreviewedCode(task: Task): boolean {
  return [...task.steps.values()].some(({ changedCode }) => changedCode);
}

/** The steps that must be over before this one. */
export function stepsUpTo(task: Task, id: string): StepState[] {
  return [...stepsBefore(flowOf(task), id)].map((each) => stepOf(task, each));
}
