import { type Engine, stepNamed } from '../attempt/engine.ts';
import { variablesFor } from '../attempt/variables.ts';
import type { Decision } from '../core/decide.ts';
import type { Event } from '../core/events.ts';
import { stepOf, taskOf } from '../core/state.ts';
import { holds, render } from '../loop/render.ts';
import { UserError } from '../problem.ts';

/** Judges a step's condition, or puts its question. */
export function prepareStep(engine: Engine, { action, ...place }: Decision['prepare'][number]): Event {
  const task = taskOf(engine.journal.state, place.task);
  const step = stepNamed(engine.definition, place.step);
  try {
    const variables = variablesFor(engine, task, stepOf(task, place.step));
    if (action === 'judge') return { type: 'condition-judged', ...place, holds: holds(step.when ?? 'true', variables) };
    return {
      type: 'approval-asked',
      ...place,
      question: render(step.body, variables).trim() || `Go on past ${step.id}?`,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { type: 'step-parked', ...place, reason: `${step.file}: ${error.message}` };
  }
}
