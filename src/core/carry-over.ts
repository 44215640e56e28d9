import { owedCorrection } from './correction.ts';
import type { StepRule, TaskPlan } from './run-plan.ts';
import type { Task } from './state.ts';
import { stepOf, stepsWith } from './state.ts';
import type { StepState } from './step-state.ts';
import { isOver, isSkippedByPerson, missedItsRepair, repairOf } from './step-state.ts';
import { hasUnreviewedCode } from './tasks.ts';

export type CarriedOver = Pick<TaskPlan, 'passed' | 'repairing' | 'guidance' | 'commitMessage' | 'base'>;

/** What a new run keeps of a task that an earlier one left unfinished. `rules` are the new run's steps, which may differ. */
export function carryOver(earlier: Task, rules: StepRule[]): CarriedOver {
  const repairing = owedRepair(earlier, rules);
  // After a repair the review runs again anyway.
  const mustReviewAgain = hasUnreviewedCode(earlier) && !repairing;
  const redone = stepsWith(earlier, 'parked').flatMap((step) => {
    const correction = owedCorrection(earlier, step);
    return correction && 'redo' in correction ? [correction.redo] : [];
  });
  const passed: NonNullable<TaskPlan['passed']> = {};
  const isMet = (need: string): boolean => need in passed || earlier.steps.get(need)?.conditionHolds === false;
  const stillHolds = ({ id, needs, vouches }: StepRule): boolean => {
    const step = earlier.steps.get(id);
    // A condition is judged anew. A step that is new to the loop may change the code, so nothing after it has passed yet.
    const wasPassed = step !== undefined && isOver(step) && step.conditionHolds !== false && !isSkippedByPerson(step);
    return wasPassed && !redone.includes(id) && !(id in passed) && !(vouches && mustReviewAgain) && needs.every(isMet);
  };
  for (let rule = rules.find(stillHolds); rule; rule = rules.find(stillHolds)) {
    const { output, remarks } = stepOf(earlier, rule.id);
    passed[rule.id] = { output, remarks };
  }
  const { guidance, commitMessage, base } = earlier;
  return { passed, repairing, guidance, commitMessage, base: base?.on.length ? base : undefined };
}

function owedRepair(earlier: Task, rules: StepRule[]): CarriedOver['repairing'] {
  for (const step of stepsWith(earlier, 'pending', 'parked')) {
    const by = repairOwedTo(earlier, step);
    const rule = rules.find(({ id }) => id === step.rule.id);
    if (by === undefined || !rule) continue;
    const { failure = '', merge, evidence } = step;
    // The step's own repair may have another name in the new loop, so that name is not carried over.
    if (by === step.rule.repair && rule.repair !== undefined) return { step: rule.id, failure, merge, evidence };
    if (by !== step.rule.repair && rules.some(({ id }) => id === by)) return { step: rule.id, failure, merge, by };
  }
  return undefined;
}

function repairOwedTo(task: Task, step: StepState): string | undefined {
  const correction = owedCorrection(task, step);
  if (correction) return 'repair' in correction ? correction.repair : undefined;
  if (step.rule.kind === 'ask') return step.awaits;
  return missedItsRepair(step) || step.awaits !== undefined ? repairOf(step) : undefined;
}
