import { builtOn } from '../core/ahead.ts';
import type { AttemptEnd, Event, Stamped } from '../core/events.ts';
import { loopTask } from '../core/names.ts';
import { dueSteps, unmetNeeds } from '../core/readiness.ts';
import { limitedName } from '../core/routes.ts';
import type { Task } from '../core/state.ts';
import { attemptOf, type RunState, stepOf, stepsWith, taskOf } from '../core/state.ts';
import { safeName } from '../journal/paths.ts';
import { formatDuration } from '../text/duration.ts';
import { count, joined, someOf } from '../text/lists.ts';
import { clip, oneLine, shellWord } from '../text/plain.ts';
import { clockTime, gist } from './explain.ts';
import { formatClock, formatCost } from './format.ts';
import { narratePull } from './pull-request.ts';
import { labelOf, phaseOf } from './task-view.ts';
import { describeToolCall } from './tool-call.ts';

/** An event in a person's words. */
export interface Narration {
  /** `routine` is left out where a live view shows it already. */
  tone: 'routine' | 'news' | 'good' | 'trouble' | 'needs you';
  text: string;
}

/** A narration that still lacks its task's name in front. With `step`, that step is named too. */
type StepNarration = Narration & { step?: string };

/** `state` must have the event folded in already. This runs for every event, so it must not look at every task. */
export function narrate(event: Stamped, state: RunState): Narration | undefined {
  const narration = describe(event, state);
  if (!narration) return undefined;
  const subject = subjectOf(event, state);
  const task = event.type === 'logged' ? undefined : state.tasks.get(subject.task ?? '');
  const who = task
    ? whoOf(state, task, narration.step ?? (event.type === 'attempt-ended' ? undefined : subject.step))
    : '';
  return { tone: narration.tone, text: oneLine(`${who}${narration.step === undefined ? '' : ':'} ${narration.text}`) };
}

function whoOf(state: RunState, task: Task, step: string | undefined): string {
  const label = labelOf(task.plan);
  if (step === undefined) return label;
  if (task.plan.kind !== 'call') return task === loopTask(state) ? step : `${label} ${step}`;
  const phase = phaseOf(task.plan);
  return joined(' ', label, phase !== undefined && `(${clip(phase, 40)})`);
}

export function timedLine(event: Stamped, { text }: Narration): string {
  return `${formatClock(event.at)}  ${text}`;
}

/** The task and step that an event is about. */
export function subjectOf(event: Stamped, state: RunState): { task?: string; step?: string } {
  if (event.type === 'attempt-ended') return attemptOf(state, event.id);
  if (event.type === 'task-added') return { task: event.task.key };
  if (event.type === 'story-added') return { task: event.plan.key };
  return { task: 'task' in event ? event.task : undefined, step: 'step' in event ? event.step : undefined };
}

function describe(event: Stamped, state: RunState): StepNarration | undefined {
  switch (event.type) {
    case 'run-started':
      return { tone: 'routine', text: `Run ${event.plan.id} started: ${clip(event.plan.title, 200)}` };
    case 'attempt-started': {
      if (stepOf(taskOf(state, event.task), event.step).rule.kind === 'land') return undefined;
      const [agent, again] = [event.agent && `on ${event.agent.name}`, event.number > 1 && `(attempt ${event.number})`];
      return { tone: 'routine', step: event.step, text: joined(' ', 'started', agent, again) };
    }
    case 'attempt-ended':
      return describeEnd(event, state);
    case 'condition-judged':
      return event.holds ? undefined : { tone: 'routine', step: event.step, text: 'passed over, by its condition' };
    case 'approval-asked':
      return { tone: 'needs you', step: event.step, text: `waits for approval: ${gist(event.question)}` };
    case 'tool-call-asked':
      return {
        tone: 'needs you',
        step: event.step,
        text: `waits for approval: ${clip(describeToolCall(event), 2000)}`,
      };
    case 'tool-call-withdrawn':
      return { tone: 'news', step: event.step, text: `tool call ${event.toolCall} no longer waits, and did not run` };
    case 'step-parked':
      return { tone: 'needs you', step: event.step, text: `parked: ${gist(event.reason)}` };
    case 'base-moved': {
      const on = builtOn(state, taskOf(state, event.task));
      return on.length > 0 ? { tone: 'routine', text: `is built ahead, on ${clip(on.join(', '), 200)}` } : undefined;
    }
    case 'story-added':
      return { tone: 'news', text: 'has joined the run' };
    case 'task-revised':
      return describeRevision(state, taskOf(state, event.task));
    case 'work-discarded':
      return { tone: 'news', text: joined(' ', 'starts over.', oldWorkText(event)) };
    case 'withdrawn':
      if (event.hold) return { tone: 'needs you', text: `is no longer done: ${gist(event.hold.reason)}` };
      return { tone: 'news', text: 'has to land again, as you changed the commits under it' };
    case 'restored':
      return { tone: 'good', text: `is back, as ${event.commit.slice(0, 7)}` };
    case 'replayed':
      if (event.byUser) return undefined;
      return { tone: 'news', text: 'The landed commits were put on top of your own, and have new ids.' };
    case 'delivered': {
      const tasks = event.tasks.map((key) => taskOf(state, key));
      const committed = clip(tasks.flatMap(({ commit, plan }) => (commit ? labelOf(plan) : [])).join(', '), 200);
      return committed ? { tone: 'routine', text: `Delivered to ${state.settings.branch}: ${committed}` } : undefined;
    }
    case 'delivery-blocked':
      return { tone: 'needs you', text: `Not delivered: ${gist(event.reason)} Fix: ${event.fix}` };
    case 'pushed':
    case 'pull-seen':
    case 'ci-read':
    case 'replied':
    case 'pull-blocked':
    case 'pull-unblocked':
    case 'pull-settled':
      return narratePull(event, state);
    case 'noticed':
      return { tone: 'news', text: joined(' Fix: ', `Note: ${clip(event.text, 500)}`, event.fix) };
    case 'logged':
      return { tone: 'news', text: `${event.phase ? 'Phase: ' : ''}${clip(event.text, 500)}` };
    case 'paused':
      return { tone: 'news', text: 'Pausing: running attempts finish, and no more start.' };
    case 'stopped':
      return { tone: 'news', text: 'Stopping: running attempts are ended, and their work is kept.' };
    case 'resumed':
      return { tone: 'news', text: 'Resumed.' };
    case 'retried':
      if (event.fresh) return undefined;
      return { tone: 'news', text: `will be tried again${event.from ? `, from ${event.from}` : ''}` };
    case 'skipped':
      return { tone: 'news', text: `skipped: ${gist(event.reason)}` };
    case 'answered':
      return { tone: 'news', text: `answered: ${clip(event.text, 200)}` };
    case 'approved':
    case 'rejected':
      return {
        tone: 'news',
        text: joined(' ', event.toolCall !== undefined && `tool call ${event.toolCall}`, event.type),
      };
    case 'taken-over':
    case 'handed-back':
      return { tone: 'news', text: event.type.replace('-', ' ') };
    case 'attempt-idled':
    case 'job-freed':
    case 'work-offered':
    case 'work-checked':
    case 'task-added':
    case 'epic-revised':
    case 'timer-fired':
    case 'controller-ended':
      return undefined;
  }
}

function describeRevision(state: RunState, task: Task): StepNarration {
  const { hold, skip } = task.plan;
  if (skip !== undefined) return { tone: 'news', text: `skipped: ${gist(skip)}` };
  if (hold) return { tone: 'needs you', text: `parked: ${gist(hold.reason)}` };
  const needs = unmetNeeds(state, task);
  return {
    tone: 'news',
    text: `follows your changes to the plan${needs.length > 0 ? `, and waits for ${someOf(needs, 4)}` : ''}`,
  };
}

/** How to get back the work of a task that has started over. */
export function oldWorkText({ task, ref, folder }: Event & { type: 'work-discarded' }): string {
  return joined(
    ' ',
    folder && `The files of its old work that git ignores are in ${folder}.`,
    ref && `To get the old work back: git branch ${shellWord(`old-${safeName(task)}`)} ${shellWord(ref)}`,
  );
}

function describeEnd({ id, outcome, ms, usage }: AttemptEnd, state: RunState): StepNarration {
  const attempt = attemptOf(state, id);
  const task = taskOf(state, attempt.task);
  const step = stepOf(task, attempt.step);
  const say = (tone: Narration['tone'], text: string): StepNarration => ({ tone, step: attempt.step, text });
  if (outcome.kind === 'passed' && step.rule.kind === 'land') {
    if (!outcome.commit) return { tone: 'routine', text: 'finished, with nothing to commit' };
    const spent = joined(', ', formatDuration(task.spent.ms), formatCost(task.spent));
    return { tone: 'good', text: `landed as ${outcome.commit.slice(0, 7)} (${spent})` };
  }
  if (task.overtaken.includes(id)) return say('routine', 'ended, as you asked for something else');
  if (outcome.kind === 'passed') {
    return say('routine', `passed (${joined(', ', formatDuration(ms), usage && formatCost(usage))})`);
  }
  const why = gist(outcome.reason);
  if (step.status === 'parked') {
    if (task.plan.kind === 'call') return say('trouble', `failed: ${why}`);
    return say(
      'needs you',
      `parked${outcome.kind === 'blocked' ? '' : ` after ${count(step.used, 'attempt')}`}: ${why}`,
    );
  }
  switch (outcome.kind) {
    case 'gate failed':
      if (step.awaits !== undefined && step.awaits === step.rule.repair)
        return say('news', `sent to ${step.awaits}: ${why}`);
      return say('trouble', `not passed yet: ${why}`);
    case 'usage limit': {
      const name = attempt.agent ? limitedName(attempt.agent, outcome.modelOnly) : '';
      const until = state.resting.get(name);
      return say('trouble', until ? `${name} is at its usage limit until ${clockTime(until)}` : why);
    }
    case 'environment':
      return say('needs you', `the run pauses: ${why} Fix: ${outcome.fix}`);
    case 'queued':
      return say('news', `waits for ${outcome.behind}: ${why}`);
    case 'sent back': {
      const [next] = dueSteps(task);
      const [parked] = stepsWith(task, 'parked');
      if (parked)
        return {
          tone: 'needs you',
          step: parked.rule.id,
          text: `parked after ${count(parked.used, 'attempt')}: ${why}`,
        };
      return say('news', next === step ? `starts again: ${why}` : `sent to ${next?.rule.id}: ${why}`);
    }
    case 'no base':
      return say('news', `waits for its needs: ${why}`);
    case 'transient':
      return say('trouble', `the model's service failed: ${why}`);
    case 'interrupted':
      return say('routine', `interrupted: ${why}`);
    default:
      return say('trouble', `${outcome.kind}: ${why}`);
  }
}
