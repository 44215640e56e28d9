import type { Request } from './events.ts';
import { isInference } from './inferred-needs.ts';
import { isWithdrawn, refuseAddition } from './revisions.ts';
import { scriptStep } from './scripts.ts';
import type { RunState, Task } from './state.ts';
import { attemptOf, stepAtWork, stepsWith } from './state.ts';
import type { StepState } from './step-state.ts';
import { isOver } from './step-state.ts';
import { hasOnlyLanding, stepsUpTo } from './tasks.ts';
/** Why a request cannot be granted now, or undefined if it can. */
export function refusal(state: RunState, request: Request): string | undefined {
  if (request.type === 'story-added') return refuseAddition(state, request);
  if (!('task' in request)) return undefined;
  const task = state.tasks.get(request.task);
  if (!task) return `${request.task} is not part of this run.`;
  if (
    task.plan.kind === 'call' &&
    (task.end?.kind === 'done' || state.script?.end || scriptStep(state)?.status === 'passed')
  )
    return `${request.task} is over, and its script has had its answer.`;
  if (isInference(task) && task.end) return 'The stories have gone on from it already.';
  if (task.end?.kind === 'done') return `${request.task} has landed already.`;
  if (task.plan.skip !== undefined) return `${request.task} is not being run: ${task.plan.skip}`;
  if (request.type === 'retried' && (request.fresh || isWithdrawn(task))) return refuseStartOver(task);
  const { hold } = task.plan;
  const isChoice = hold?.code === 'outdated' && ['retried', 'answered'].includes(request.type);
  if (hold && request.type !== 'skipped' && !isChoice) return `${request.task} is held: ${hold.reason}`;
  if ('toolCall' in request && request.toolCall !== undefined) return refuseVerdict(state, task, request.toolCall);
  if (request.step !== undefined) return refuseForStep(task, request.step, request.type);
  switch (request.type) {
    case 'approved':
    case 'rejected':
      return stepsWith(task, 'asking').length > 0 ? undefined : `${request.task} is not waiting for an approval.`;
    case 'retried':
      if (request.from !== undefined) return refuseRetryFrom(task, request.from);
      return stepsWith(task, 'running').length > 0 && stepsWith(task, 'parked').length === 0
        ? `${request.task} is running.`
        : undefined;
    case 'taken-over':
      return task.attempts.length > 0 ? undefined : `${request.task} has not started.`;
    default:
      return undefined;
  }
}

function refuseStartOver(task: Task): string | undefined {
  const { key, kind, hold } = task.plan;
  if (kind === 'call') return `${key} is a script's call, and shares the script's work.`;
  if (hold && hold.code !== 'outdated' && hold.code !== 'withdrawn') return `${key} is held: ${hold.reason}`;
  return hasOnlyLanding(task) ? `${key} was built by an earlier run. A new run can build it again.` : undefined;
}

function refuseVerdict(state: RunState, task: Task, number: number): string | undefined {
  const call = state.toolCalls[number - 1];
  if (!call || attemptOf(state, call.attempt).task !== task.plan.key)
    return `${task.plan.key} has no tool call ${number}.`;
  if (call.status === 'waiting') return undefined;
  return `Tool call ${number} ${call.status === 'unanswered' ? 'no longer waits, and did not run' : `was ${call.status} already`}.`;
}

function refuseForStep(task: Task, id: string, type: Request['type']): string | undefined {
  const named = task.steps.get(id);
  if (!named) return `${task.plan.key} has no step "${id}".`;
  const { status } = stepAtWork(task, named);
  if (task.end && type !== 'retried') return `${task.plan.key} is skipped as a whole.`;
  switch (type) {
    case 'approved':
    case 'rejected':
      return status === 'asking' ? undefined : `${id} is not waiting for an approval.`;
    case 'retried':
      if (isOver(named)) return refuseRetryFrom(task, id);
      if (status === 'parked' || task.end) return undefined;
      return `${id} ${{ running: 'is running', asking: 'waits for approval' }[status as string] ?? 'is still to run'}.`;
    case 'skipped':
      return refuseSkip(task, named);
    case 'taken-over':
      return named.rule.kind === 'agent' && named.history.length > 0 ? undefined : `No agent has worked on ${id}.`;
    default:
      return undefined;
  }
}

function refuseSkip({ plan }: Task, step: StepState): string | undefined {
  const { id, kind, role } = step.rule;
  if (plan.kind === 'story')
    return `A story lands only with all its steps passed, so ${id} cannot be skipped by itself.`;
  if (isOver(step)) return `${id} ${step.status === 'passed' ? 'has passed' : 'is skipped'} already.`;
  if (isApproval(step)) return `${id} is an approval, so it can only be approved or rejected.`;
  return role === 'main' && (kind === 'agent' || kind === 'command') ? undefined : `${id} cannot be skipped by itself.`;
}

function refuseRetryFrom(task: Task, from: string): string | undefined {
  const main = [...task.steps.values()].filter((step) => step.rule.role === 'main').map((step) => step.rule.id);
  if (!main.includes(from)) return `"${from}" is not a step to start from. The steps are ${main.join(', ')}.`;
  const unmet = stepsUpTo(task, from).find((step) => !isOver(step) && (step.rule.vouches || isApproval(step)));
  return unmet && `Starting from ${from} would pass over ${unmet.rule.id}, which has not passed.`;
}

function isApproval(step: StepState): boolean {
  return step.rule.kind === 'ask';
}
