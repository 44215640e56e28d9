import { stepsAfter } from './graph.ts';
import { isInference } from './inferred-needs.ts';
import { flowOf, stepOf, stepsWith, type Task } from './state.ts';
import type { StepState } from './step-state.ts';
import type { Json } from './terms.ts';

/** The results, by step, that no later step of the task has built on. */
export function lastResults(task: Task): Record<string, Json> | undefined {
  const given = stepsWith(task, 'passed').filter((step) => hasResult(step) && step.rule.kind !== 'script');
  if (given.length === 0 || task.plan.kind === 'call' || isInference(task)) return undefined;
  const flow = flowOf(task);
  const last = given.filter(({ rule }) => ![...stepsAfter(flow, rule.id)].some((id) => supersedes(stepOf(task, id))));
  return last.length > 0 ? Object.fromEntries(last.map(({ rule, output }) => [rule.id, output ?? null])) : undefined;
}

function hasResult({ output }: StepState): boolean {
  return output !== undefined && output !== '';
}

/**
 * Whether a step's result replaces those of earlier steps. A command's printed text does not, as it may only have
 * published a report.
 */
function supersedes(step: StepState): boolean {
  const isPrinted = step.rule.kind === 'command' && typeof step.output === 'string';
  return step.status === 'passed' && (hasResult(step) ? !isPrinted : step.rule.vouches);
}
