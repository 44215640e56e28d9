import type { PullWork } from '../core/pull-terms.ts';
import type { StepRule } from '../core/run-plan.ts';
import { flowsOf } from './flows.ts';
import type { Loop } from './loop.ts';

/** The steps that only one kind of task has. All the others are common to the three kinds. */
const OWN_STEPS = { ci: 'pr-ci', comment: 'pr-comment' };

/** The steps that a task for the pull request goes through. */
export function pullFlow(loop: Loop, kind: PullWork['kind']): StepRule[] {
  const others = Object.entries(OWN_STEPS).flatMap(([owner, id]) => (owner === kind ? [] : id));
  return flowsOf({ ...loop, steps: loop.pullSteps ?? [] }, others)['run-start'] ?? [];
}
