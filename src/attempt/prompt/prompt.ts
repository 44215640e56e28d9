import { join } from 'node:path';
import { adapterFor } from '../../agents/adapters.ts';
import { builtOn } from '../../core/ahead.ts';
import { namedAgents } from '../../core/routes.ts';
import type { RunState, Task } from '../../core/state.ts';
import { servedBy } from '../../core/state.ts';
import type { Json } from '../../core/terms.ts';
import { storiesToWaitFor } from '../../core/triage.ts';
import { fileChecks } from '../../loop/gate-files.ts';
import { render } from '../../loop/render.ts';
import type { FrameVariables, Variables } from '../../loop/variables.ts';
import { someOf } from '../../text/lists.ts';
import type { ActiveAttempt } from '../active.ts';
import type { RunFacts } from '../engine.ts';
import { oldOutputsIn } from '../old-outputs.ts';
import { forPrompt, ownFailure } from './guidance.ts';
import { resultsForPrompt } from './results.ts';

const MOST_STORIES_OFFERED = 50;
const MOST_INPUTS_NAMED = 30;
const SUBAGENT_TASK =
  'Implement the spec, and change only what the story needs. Never skip, delete or weaken a test, or change the test command.';

/** The step's body in the frame that every prompt has. */
export function promptFor(facts: RunFacts, active: ActiveAttempt, variables: Variables): string {
  return render(facts.definition.loop.frame, frameVariables(facts, active, variables));
}

/** The same frame for the subagent that writes the code, which starts with no context. */
export function briefFor(facts: RunFacts, active: ActiveAttempt, variables: Variables): string {
  const checks = variables.verify.map((command) => `\`${command}\``).join(', ');
  return render(facts.definition.loop.frame, {
    ...frameVariables(facts, active, variables),
    prompt: `${SUBAGENT_TASK}${checks && ` These must pass: ${checks}.`}`,
    subagent: true,
    resumed: false,
    schema: '',
  });
}

function frameVariables(facts: RunFacts, active: ActiveAttempt, variables: Variables): FrameVariables {
  const { definition, state } = facts;
  const { attempt, task, step, stepState, tmp } = active;
  const own = stepState.rule.role === 'triage' ? { ...variables, input: triageInput(state, task, step.id) } : variables;
  const inputs = Object.entries(definition.inputs.files).flatMap(([path, id]) => (id === null ? [] : `\`${path}\``));
  const instructions = definition.stories[task.plan.key]?.instructions;
  const settings = attempt.agent && definition.config.agents[attempt.agent.name];
  return {
    ...variables,
    prompt: render(step.body, own).trim(),
    step: {
      id: step.id,
      access: step.access,
      writes: (step.writes ?? []).map((template) => render(template, variables)),
      approve: step.approve ?? [],
      gives_text: step.givesText ?? false,
    },
    gate_files: fileChecks(step).map(({ path }) => render(path, variables)),
    inputs: someOf(inputs, MOST_INPUTS_NAMED),
    built_on: builtOn(state, task).join(', '),
    earlier: oldOutputsIn(tmp),
    resumed: attempt.resume !== undefined,
    subagent: false,
    handover: attempt.continues !== undefined,
    guidance: [...(instructions ? [instructions] : []), ...task.guidance.map(forPrompt)],
    // A session that goes on has been told what it is to repair.
    failure: attempt.resume ? ownFailure(stepState) : variables.failure,
    ...resultsForPrompt(facts, task, stepState),
    schema: step.output === undefined ? '' : asJson(step.output),
    advice: (settings && adapterFor(settings).advice?.(settings, step.access)) ?? [],
    blocked_file: join(tmp, 'blocked.md'),
  };
}

function asJson(value: Json): string {
  return JSON.stringify(value, undefined, 2);
}

function triageInput(state: RunState, task: Task, triage: string): Json {
  // One that has landed meanwhile may be just what was missing, but those still to come are the likelier.
  const stories = storiesToWaitFor(state, task).sort((a, b) => Number(!!a.end) - Number(!!b.end));
  return {
    step: servedBy(task, triage)?.rule.id ?? '',
    agents: namedAgents(state),
    stories: stories
      .slice(0, MOST_STORIES_OFFERED)
      .map(({ plan, end }) => ({ key: plan.key, title: plan.title, ended: end?.kind ?? '' })),
  };
}
