import type { Stamped } from './events.ts';
import type { CiReport, PullEvent, PullState, PullWork } from './pull-terms.ts';
import type { RunState, Task } from './state.ts';

export type PullTask<Kind> = Task & { plan: { pull: Extract<PullWork, { kind: Kind }> } };

export function noPull(): PullState {
  return { since: 0, rounds: 0, replied: [], settled: false };
}

export function applyPullEvent({ pull, at }: RunState, event: PullEvent): void {
  switch (event.type) {
    case 'pushed':
      if (event.commit !== pull.pushed?.commit) Object.assign(pull, { since: at, ci: undefined });
      pull.pushed = { commit: event.commit, tasks: event.tasks };
      return;
    case 'pull-seen':
      // Opening it, reopening it and taking it out of draft can each start workflows.
      if (event.facts.state !== pull.facts?.state) pull.since = at;
      pull.facts = event.facts;
      return;
    case 'ci-read':
      pull.ci = event.ci;
      if (event.ci.state === 'passed') pull.rounds = 0;
      return;
    case 'replied':
      pull.replied.push(event.task);
      return;
    case 'pull-blocked':
      pull.obstacle = { reason: event.reason, fix: event.fix, waits: event.waits };
      pull.settled = false;
      return;
    case 'pull-unblocked':
      pull.obstacle = undefined;
      return;
    case 'pull-settled':
      Object.assign(pull, { settled: true, obstacle: undefined, bodyFile: event.bodyFile });
      return;
    default:
      event satisfies never;
  }
}

/** Updates the pull request's state for an event that is not about it. It is called before that event is folded in. */
export function reopenPull(state: RunState, event: Stamped): void {
  if (event.type === 'task-added' && event.task.pull?.kind === 'ci') state.pull.rounds++;
  if (event.type === 'delivered' || event.type === 'resumed') state.pull.settled = false;
  // A pull request belongs to its branch.
  const branch = event.type === 'resumed' ? event.settings?.branch : undefined;
  if (branch !== undefined && branch !== state.settings.branch)
    state.pull = { ...noPull(), replied: pullTasks(state, 'comment').map(({ plan }) => plan.key) };
}

export function pullTasks<Kind extends PullWork['kind']>(state: RunState, kind: Kind): PullTask<Kind>[] {
  return [...state.tasks.values()].filter((task): task is PullTask<Kind> => task.plan.pull?.kind === kind);
}

/** The tasks whose commits the remote branch does not have. */
export function unpushed({ tasks, pull }: RunState): Task[] {
  const pushed = new Set(pull.pushed?.tasks);
  return [...tasks.values()].filter(({ commit, plan }) => commit !== undefined && !pushed.has(plan.key));
}

/** Whether a pull request exists that people can still comment on and merge. */
export function isPullOpen({ pull: { facts } }: RunState): boolean {
  return facts?.state === 'open' || facts?.state === 'draft';
}

export function failedChecks({ checks }: CiReport): CiReport['checks'] {
  return checks.filter(({ state }) => state === 'failed');
}

/** The reply to a comment, as the last step that gave one has worded it. */
export function replyOf(state: RunState, { attempts }: Task): string {
  const replies = attempts.map((id) => {
    const outcome = state.attempts.get(id)?.end?.outcome;
    return outcome?.kind === 'passed' ? (outcome.output as { reply?: unknown } | undefined)?.reply : undefined;
  });
  return replies.findLast((reply) => typeof reply === 'string')?.trim() ?? '';
}
