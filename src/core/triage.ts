import { dependentsIn, reachable } from './graph.ts';
import { namedAgents } from './routes.ts';
import { type RunState, type Task, taskOf } from './state.ts';
import type { StepState } from './step-state.ts';
import { repairOf } from './step-state.ts';
import { park } from './tasks.ts';
import type { Json } from './terms.ts';

interface Answer {
  action?: string;
  hint?: string;
  agent?: string;
  story?: string;
  question?: string;
}

/** The stories that a task could wait for without waiting for itself. */
export function storiesToWaitFor(state: RunState, task: Task): Task[] {
  const neededBy = dependentsIn([...state.open].map(({ plan, needs }) => [plan.key, needs]));
  const dependents = reachable(task.plan.key, (key) => neededBy.get(key) ?? []);
  return [...state.tasks.values()].filter(
    (other) => other !== task && other.plan.kind === 'story' && !other.plan.hold && !dependents.has(other.plan.key),
  );
}

/** Triage can grant one more attempt and nothing else. Any answer that is not a known action parks the story. */
export function applyTriage(state: RunState, task: Task, output: Json | undefined): void {
  const answer = (output ?? {}) as Answer;
  for (const step of task.steps.values()) {
    if (!step.awaits || task.steps.get(step.awaits)?.rule.role !== 'triage') continue;
    step.awaits = undefined;
    if (grant(state, task, step, answer)) {
      step.used = step.rule.attempts - 1;
      step.awaits = repairOf(step);
      if (answer.hint) task.guidance.push({ kind: 'hint', text: answer.hint });
    } else {
      const question = answer.action === 'park' && answer.question;
      if (question)
        park(state, task, step, `${step.failure}\n\nTriage asks: ${question}`, { kind: 'answer', question });
      else park(state, task, step, `${step.failure}`);
    }
  }
}

function grant(state: RunState, task: Task, step: StepState, { action, agent = '', story = '' }: Answer): boolean {
  if (action === 'switch-agent' && namedAgents(state).includes(agent)) {
    step.agent = agent;
    return true;
  }
  if (action === 'wait' && storiesToWaitFor(state, task).some((other) => other.plan.key === story)) {
    task.needs.push(taskOf(state, story).plan.key);
    task.stale = true;
    return true;
  }
  return action === 'retry';
}
