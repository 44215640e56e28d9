import type { RunFacts } from '../attempt/engine.ts';
import { variablesFor } from '../attempt/prompt/variables.ts';
import type { Decision } from '../core/decide.ts';
import type { Event } from '../core/events.ts';
import { stepOf, taskOf } from '../core/state.ts';
import { stepNamed } from '../loop/loop.ts';
import { holds, render } from '../loop/render.ts';
import { UserError } from '../problem.ts';

/** Judges a step's condition, or puts its question. */
export function prepareStep(
  facts: RunFacts,
  { action, ...place }: Decision['prepare'][number],
  checks: string[],
): Event {
  const task = taskOf(facts.state, place.task);
  const step = stepNamed(facts.definition.loop, place.step);
  try {
    const variables = variablesFor(facts, task, stepOf(task, place.step), { checks });
    if (action === 'judge') return { type: 'condition-judged', ...place, holds: holds(step.when ?? 'true', variables) };
    const question = render(step.body, variables).trim() || `Go on past ${step.id}?`;
    const warning = stepOf(task, place.step).sameCode ? 'No code has changed since you rejected it. ' : '';
    return { type: 'approval-asked', ...place, question: warning + question };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { type: 'step-parked', ...place, reason: `${step.file}: ${error.message}` };
  }
}
