import { join } from 'node:path';
import { namedAgents } from '../core/routes.ts';
import { servedBy } from '../core/state.ts';
import type { Json } from '../core/terms.ts';
import { storiesToWaitFor } from '../core/triage.ts';
import { render } from '../loop/render.ts';
import type { FrameVariables, Variables } from '../loop/variables.ts';
import type { Work } from './engine.ts';
import { resultsFor } from './variables.ts';

const MOST_STORIES_OFFERED = 50;

/** The step's body in the frame that every prompt has. */
export function promptFor(work: Work, variables: Variables, tmp: string): string {
  const { engine, attempt, task, step, progress } = work;
  const own = progress.rule.role === 'triage' ? { ...variables, input: triageInput(work) } : variables;
  const results = resultsById(work);
  const instructions = engine.definition.stories[task.plan.key]?.instructions;
  const frame: FrameVariables = {
    ...variables,
    prompt: render(step.body, own).trim(),
    step: { id: step.id, access: step.access },
    resumed: attempt.resume !== undefined,
    handover: attempt.continues !== undefined,
    guidance: [...(instructions ? [instructions] : []), ...task.guidance],
    results: Object.keys(results).length > 0 ? asJson(results) : '',
    schema: step.output === undefined ? '' : asJson(step.output),
    blocked_file: join(tmp, 'blocked.md'),
  };
  return render(engine.definition.loop.frame, frame);
}

export function resultsById({ engine, task, progress }: Work): Record<string, Json> {
  return Object.fromEntries(resultsFor(engine, task, progress).map(({ id, output }) => [id, output]));
}

function asJson(value: Json): string {
  return JSON.stringify(value, undefined, 2);
}

function triageInput({ engine, task, step }: Work): Json {
  const { state } = engine.journal;
  // One that has landed meanwhile may be just what was missing, but those still to come are the likelier.
  const stories = storiesToWaitFor(state, task).sort((a, b) => Number(!!a.end) - Number(!!b.end));
  return {
    step: servedBy(task, step.id)?.rule.id ?? '',
    agents: namedAgents(state),
    stories: stories.slice(0, MOST_STORIES_OFFERED).map(({ plan }) => ({ key: plan.key, title: plan.title })),
  };
}
