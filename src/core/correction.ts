import { stepsBefore } from './graph.ts';
import type { Task } from './state.ts';
import { flowOf } from './state.ts';
import type { StepState } from './step-state.ts';

/**
 * How finished work is corrected after a rejection: by a review's repair, after which that review runs again, or by
 * doing a step again.
 */
export type Correction = { repair: string } | { redo: string };

/** How to mend the work that led up to a step. Undefined if no agent has done any. */
export function correctionBefore(task: Task, id: string): Correction | undefined {
  const flow = flowOf(task);
  const before = stepsBefore(flow, id);
  const done = flow.filter((rule) => before.has(rule.id) && task.steps.get(rule.id)?.status === 'passed');
  const repair = done.find((rule) => rule.vouches && rule.repair !== undefined)?.repair;
  if (repair !== undefined) return { repair };
  const agents = done.filter(({ kind }) => kind === 'agent');
  const redo = agents.findLast(({ vouches, access }) => !vouches && access === 'write') ?? agents.at(-1);
  return redo && { redo: redo.id };
}

/** The correction that is due at a step where a person has rejected the work and said why. */
export function owedCorrection(task: Task, step: StepState): Correction | undefined {
  return step.status === 'parked' && step.wants?.kind === 'correction'
    ? correctionBefore(task, step.rule.id)
    : undefined;
}
