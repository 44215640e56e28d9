import { storyKeyOf } from '../core/changes.ts';
import { isWholeRun, loopTask, steeringName } from '../core/names.ts';
import type { RunPlan } from '../core/run-plan.ts';
import type { RunState, Task } from '../core/state.ts';
import { attemptOf, stepsWith, taskOf } from '../core/state.ts';
import { waitingToolCalls } from '../core/tool-calls.ts';
import { findStory } from '../plan/find-story.ts';
import { UserError } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { oneLine, shellWord } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
/** What a word on the command line stands for. */
export interface Target {
  task: string;
  step?: string;
  toolCall?: number;
}

/**
 * A task by its key or number, one step of it as `TASK/STEP`, or a step outside the stories by its id alone.
 * `:N` after any of them names a tool call.
 */
export function findTarget(state: RunState, word: string): Target {
  if (state.tasks.has(word)) return { task: taskOnStory(state, word) };
  const [, name, number] = /^(.+):(\d+)$/s.exec(word) ?? [];
  if (name !== undefined && state.toolCalls[Number(number) - 1]) {
    const { task, step } = attemptOf(state, state.toolCalls[Number(number) - 1]?.attempt ?? 0);
    const named = findTarget(state, name);
    if (named.task === task && (named.step ?? step) === step) return { task, step, toolCall: Number(number) };
  }
  const slash = word.lastIndexOf('/');
  if (slash > 0) return stepIn(taskOf(state, findTarget(state, word.slice(0, slash)).task), word.slice(slash + 1));
  return stepOutsideStories(state, word) ?? { task: findTask(state, word) };
}

function stepIn({ plan, steps }: Task, step: string): Target {
  if (steps.has(step)) return { task: plan.key, step };
  throw noSuchStep(plan.key, step, [...steps.keys()]);
}

export function noSuchStep(owner: string, step: string, ids: string[]): UserError {
  return new UserError({
    message: `${owner} has no step "${oneLine(step)}".${didYouMean(step, ids)}`,
    fix: `Name one of ${ids.join(', ')}.`,
  });
}

export function stepIdsOf({ flows }: Pick<RunPlan, 'flows'>): string[] {
  return [...new Set(Object.values(flows).flatMap((rules) => rules.map(({ id }) => id)))];
}

function stepOutsideStories(state: RunState, step: string): Target | undefined {
  const having = [...state.tasks.values()].filter(({ plan, steps }) => plan.kind !== 'call' && steps.has(step));
  const [first] = having;
  if (!first) return undefined;
  if (first === state.script) return { task: first.plan.key };
  if (having.length === 1 && first.plan.kind !== 'story') return { task: first.plan.key, step };
  throw new UserError({
    message: `"${step}" is a step of ${someOf(
      having.map(({ plan }) => plan.key),
      4,
    )}.`,
    fix: `Say whose, as in ${shellWord(`${first.plan.key}/${step}`)}.`,
  });
}

function findTask(state: RunState, word: string): string {
  const plans = [...state.tasks.values()].map(({ plan }) => plan);
  const whole = plans.findLast((plan) => isWholeRun(plan) && plan.title === word);
  if (whole) return whole.key;
  const loop = loopTask(state);
  const stories = new Map(plans.map((plan) => [storyKeyOf(plan), { key: storyKeyOf(plan), number: plan.number }]));
  if (!loop) return taskOnStory(state, findStory([...stories.values()], word).key);
  const ids = [...loop.steps.values()].filter(({ rule }) => rule.kind !== 'land').map(({ rule }) => rule.id);
  throw new UserError({
    message: `This run has no step "${oneLine(word)}".${didYouMean(word, ids)}`,
    fix: `Name one of ${ids.join(', ')}, or "run" for the whole loop.`,
  });
}

/** A story may have reworks in the same run. It then stands for the first task on it that is open, or else for the last. */
function taskOnStory(state: RunState, key: string): string {
  const tasks = [...state.tasks.values()].filter(({ plan }) => storyKeyOf(plan) === key);
  return (tasks.find((task) => state.open.has(task)) ?? tasks.at(-1))?.plan.key ?? key;
}

/** The approval that is meant. A tool call is never picked for a person from among several. */
export function findApproval(state: RunState, word: string | undefined): Target {
  const named = word === undefined ? undefined : findTarget(state, word);
  if (named?.toolCall !== undefined) return named;
  const waiting = approvals(state).filter(
    ({ task, step }) => !named || (task === named.task && (named.step ?? step) === step),
  );
  const [first, ...others] = waiting;
  if (named && waiting.every(({ toolCall }) => toolCall === undefined)) return named;
  if (!first) throw new UserError({ message: 'Nothing is waiting for an approval.', fix: 'storyloop status' });
  if (others.length === 0) return first;
  throw new UserError({
    message: `Several wait for an approval: ${waiting.map((each) => nameOfTarget(state, each)).join(', ')}.`,
    fix: 'Name one of them.',
  });
}

function approvals(state: RunState): Target[] {
  const steps = [...state.open].flatMap((task) =>
    stepsWith(task, 'asking').map(({ rule }) => ({ task: task.plan.key, step: rule.id })),
  );
  const calls = waitingToolCalls(state).map(({ attempt, number }) => {
    const { task, step } = attemptOf(state, attempt);
    return { task, step, toolCall: number };
  });
  return [...steps, ...calls];
}

export function nameOfTarget(state: RunState, { task, step, toolCall }: Target): string {
  const name = steeringName(state, taskOf(state, task), step);
  return toolCall === undefined ? name : `${name}:${toolCall}`;
}
