import type { AgentReport } from '../../agents/adapter.ts';
import { reachable } from '../../core/graph.ts';
import type { RunState, Task } from '../../core/state.ts';
import { servedBy, transitiveNeeds } from '../../core/state.ts';
import type { StepState } from '../../core/step-state.ts';
import { isSkippedByPerson } from '../../core/step-state.ts';
import { stepsUpTo } from '../../core/tasks.ts';
import type { Json } from '../../core/terms.ts';
import type { Step } from '../../loop/loop.ts';
import { hasResult, isNarrower, stepNamed } from '../../loop/loop.ts';
import type { FrameVariables } from '../../loop/variables.ts';
import type { RunFacts } from '../engine.ts';

/** The results of the steps before this one. Those of several stories or epics come as one object, by key. */
export function resultsFor(
  { definition, state }: Omit<RunFacts, 'workspace'>,
  task: Task,
  step: StepState,
): { id: string; output: Json }[] {
  const served = servedBy(task, step.rule.id) ?? step;
  const before = reachable(served.rule.id, (id) => stepNamed(definition.loop, id).needs);
  return definition.loop.steps
    .filter((source) => hasResult(source) && before.has(source.id))
    .flatMap((source) => {
      const output = outputOf(state, task, source, stepNamed(definition.loop, served.rule.id));
      return output === undefined ? [] : { id: source.id, output };
    });
}

export function resultsById(facts: Omit<RunFacts, 'workspace'>, task: Task, step: StepState): Record<string, Json> {
  return Object.fromEntries(
    resultsFor(facts, task, step).flatMap(({ id, output }) => (output === '' ? [] : [[id, output]])),
  );
}

const NO_MESSAGE = '[This step ended with no message, so its result is missing. Say so where that matters.]';

/** The same for a prompt, where a text is easier to read as it was written than as a JSON string. */
export function resultsForPrompt(
  facts: Omit<RunFacts, 'workspace'>,
  task: Task,
  step: StepState,
): Pick<FrameVariables, 'results' | 'texts' | 'skipped'> {
  // A read-only step's message is its whole result, so later steps are told if it is missing.
  const isReader = ({ kind, access }: Step): boolean => kind === 'agent' && access === 'read';
  const all = resultsFor(facts, task, step).map(({ id, output }): [string, Json] => [
    id,
    output === '' && isReader(stepNamed(facts.definition.loop, id)) ? NO_MESSAGE : output,
  ]);
  const isText = ([id]: [string, Json]): boolean => stepNamed(facts.definition.loop, id).givesText === true;
  const structured = all.filter((entry) => !isText(entry) && entry[1] !== '');
  const texts = all
    .filter(isText)
    .flatMap(([id, output]) =>
      typeof output === 'string'
        ? [{ step: id, text: output }]
        : Object.entries(output ?? {}).map(([key, text]) => ({ step: `${key}/${id}`, text: String(text) })),
    );
  return {
    results: structured.length > 0 ? JSON.stringify(Object.fromEntries(structured), undefined, 2) : '',
    texts: texts.filter(({ text }) => text !== ''),
    skipped: stepsUpTo(task, (servedBy(task, step.rule.id) ?? step).rule.id)
      .filter(isSkippedByPerson)
      .map(({ rule }) => rule.id),
  };
}

/** In characters. A story's command, such as a linter, would otherwise fill the prompt of each review. */
const MOST_TEXT = { story: 4000, other: 60_000 };

/** What a step that has passed hands on. Of a long text the end is kept, where the conclusion is. */
export function resultOf(step: Step, report: AgentReport | undefined): Json | undefined {
  if (!step.givesText) return step.output === undefined ? undefined : report?.output;
  const text = report?.text?.trim() ?? '';
  const most = MOST_TEXT[step.kind === 'command' && step.scope === 'story' ? 'story' : 'other'];
  return text.length > most ? `[The start is left out.]\n${text.slice(-most)}` : text;
}

function outputOf(state: RunState, task: Task, { id, scope }: Step, reader: Step): Json | undefined {
  if (task.steps.has(id)) return task.steps.get(id)?.output;
  const needed = transitiveNeeds(state, task.plan.key);
  const results = [...state.tasks.values()].flatMap(({ plan, steps, end }) => {
    const output = steps.get(id)?.output;
    const sameEpic = !plan.epic || !task.plan.epic || plan.epic === task.plan.epic;
    // What a skipped story said is about work that has not landed.
    if (output === undefined || !needed.has(plan.key) || !sameEpic || end?.kind !== 'done') return [];
    return [[scope === 'epic' ? `epic-${plan.epic}` : plan.key, output] as const];
  });
  return isNarrower(scope, reader.scope) ? Object.fromEntries(results) : results[0]?.[1];
}
