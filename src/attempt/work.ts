import { servedBy, stepsWith, type Task } from '../core/state.ts';
import type { CheckSpec } from '../gates/check.ts';
import type { Definition } from '../journal/definition.ts';
import { gateHas, stepNamed } from '../loop/loop.ts';
import type { ActiveAttempt } from './active.ts';

// A story must have work to show, from the step that builds it to its landing.

/** The step's own gate. Once a step has had to show work, each later one that writes must leave some. */
export function gateOf({ loop, stories }: Definition, { task, step, stepState }: ActiveAttempt): CheckSpec[] {
  const hasBuilt = stepsWith(task, 'passed').some(({ rule }) => gateHas(stepNamed(loop, rule.id), 'needsCode'));
  // A story that entered at review has its code in earlier commits. After a merge, the landing says what is left.
  const isExempt =
    stories[task.plan.key]?.status === 'review' ||
    (servedBy(task, step.id)?.rule.kind === 'land' && !servedBy(task, step.id)?.repairBy);
  const mayRemoveIt = step.access === 'write' && !stepState.rule.vouches && !gateHas(step, 'needsCode');
  return hasBuilt && mayRemoveIt && !isExempt ? [...step.gate, { name: 'changed', args: null }] : step.gate;
}

/**
 * Whether a person's answer lets the step pass with no code. That holds for the step that builds, but not for a later
 * one that removes code.
 */
export function mayRestOnAnswer({ task, step }: ActiveAttempt): boolean {
  return task.guidance.some(({ kind }) => kind === 'answer') && (gateHas(step, 'needsCode') || hasNoCode(task));
}

export function hasNoCode({ steps }: Task): boolean {
  return [...steps.values()].some(({ remarks }) => remarks.some(({ kind }) => kind === 'no code'));
}
