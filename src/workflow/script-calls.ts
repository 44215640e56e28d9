import type { ActiveAttempt } from '../attempt/active.ts';
import type { Engine } from '../attempt/engine.ts';
import type { Event } from '../core/events.ts';
import { hasOpenCalls, openCalls } from '../core/scripts.ts';
import { type RunState, stepOf, type Task } from '../core/state.ts';
import { lastAttempt } from '../core/step-state.ts';
import { planCall } from './call.ts';
import type { Host } from './drive.ts';
import { CALL_STEP } from './loop.ts';
import type { Answer, Ticket } from './sandbox/protocol.ts';
import { openTimers } from './timers.ts';

/** A script's calls, matched with the run's tasks. */
export interface ScriptCalls extends Pick<Host, 'call' | 'nextAnswer' | 'tokens' | 'setTimer' | 'clearTimers'> {
  /** Waits for the calls that the script left behind, so that no half-made edit is landed. */
  finish(): Promise<void>;
  close(): void;
}

/** Thrown when the run halts while the script waits for nothing but a timer. */
export const HALTED = new Error('The run has halted.');

const DROPPED = 'The script no longer makes this call.';

/** `beforeWaiting` is called whenever the script has gone as far as it can. */
export function openScriptCalls(
  { journal, workspace, report }: Pick<Engine, 'journal' | 'workspace' | 'report'>,
  { attempt, signal }: Pick<ActiveAttempt, 'attempt' | 'signal'>,
  beforeWaiting: () => void,
): ScriptCalls {
  const { state } = journal;
  const occurrences = new Map<string, number>();
  const unanswered = new Map<string, Ticket>();
  const ended = new Set<Task>();
  const unwritten: Event[] = [];
  let spent = 0;
  let caughtUp = false;
  let wake = (): void => {};
  let isReplaying = true;
  const timers = openTimers(
    journal,
    () => isReplaying,
    () => wake(),
  );

  const noteIfEnded = (task: Task | undefined): void => {
    if (task && unanswered.has(task.plan.key) && !state.open.has(task)) ended.add(task);
  };
  journal.listen((event) => {
    if (event.type === 'attempt-ended') noteIfEnded(state.tasks.get(state.attempts.get(event.id)?.task ?? ''));
    else if (event.type === 'skipped') noteIfEnded(state.tasks.get(event.task));
    else if (event.type === 'retried' || event.type === 'answered') ended.delete(state.tasks.get(event.task) as Task);
    wake();
  });
  signal.addEventListener('abort', () => wake());

  /** New calls are written only here, so a script that fails as it fans out starts none of them. */
  async function waitUntil(isOver: () => boolean): Promise<void> {
    signal.throwIfAborted();
    beforeWaiting();
    const stale = caughtUp ? [] : openCalls(state).filter(({ plan }) => !unanswered.has(plan.key));
    const drops = stale.map(
      ({ plan }): Event => ({ type: 'skipped', task: plan.key, reason: DROPPED, code: 'call dropped' }),
    );
    journal.append(...drops, ...unwritten.splice(0));
    if (!caughtUp) report(attempt.id, { usage: { usd: 0, tokens: 0 } });
    caughtUp = true;
    timers.start();
    while (!isOver()) {
      if (state.halt && unanswered.size === 0 && timers.any()) throw HALTED;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      signal.throwIfAborted();
    }
  }

  return {
    async call(asked): Promise<void> {
      const plan = await planCall(asked, workspace.config, workspace.run.projectDir);
      const occurrence = (occurrences.get(plan.key) ?? 0) + 1;
      occurrences.set(plan.key, occurrence);
      const key = occurrence === 1 ? plan.key : `${plan.key}-${occurrence}`;
      unanswered.set(key, { realm: asked.realm, id: asked.id });
      const known = state.tasks.get(key);
      if (!known) unwritten.push({ type: 'task-added', task: { ...plan, key, parent: attempt.task } });
      else if (known.end?.kind === 'skipped' && known.end.code === 'call dropped')
        unwritten.push({ type: 'retried', task: key });
      else noteIfEnded(known);
      isReplaying &&= unwritten.length === 0;
    },
    setTimer: timers.setTimer,
    clearTimers: timers.clearTimers,
    async nextAnswer(): Promise<(Ticket & Answer) | undefined> {
      if (unanswered.size === 0 && !timers.any()) return undefined;
      const hasAnswer = (): boolean => ended.size > 0 || timers.due() !== undefined;
      while (!hasAnswer()) await waitUntil(hasAnswer);
      // What a script asks next may depend on the order of its answers, so a replay keeps the order that they had.
      const timer = timers.due();
      if (timer && [...ended].every((task) => timer.order < orderOf(task)))
        return { ...timer.take(), value: undefined };
      const task = [...ended].reduce((first, each) => (orderOf(each) < orderOf(first) ? each : first));
      const ticket = unanswered.get(task.plan.key) as Ticket;
      ended.delete(task);
      unanswered.delete(task.plan.key);
      spent = Math.max(spent, task.lastEnd?.runTokens ?? 0);
      return { ...ticket, ...answerOf(state, task) };
    },
    tokens: () => ({ total: state.settings.budget.tokens ?? null, spent }),
    finish: () => waitUntil(() => !hasOpenCalls(state) && state.running.size === 1),
    close(): void {
      unanswered.clear();
      timers.close();
    },
  };
}

function orderOf({ lastEnd }: Task): number {
  return lastEnd?.order ?? Number.POSITIVE_INFINITY;
}

/** As in Claude Code, a result that never fits its schema and a stall are errors, and any other failure is null. */
function answerOf(state: RunState, task: Task): Answer {
  const step = stepOf(task, CALL_STEP);
  if (task.end?.kind === 'done') return { value: step.output ?? null };
  if (task.end || step.status !== 'parked') return { value: null };
  const kind = state.attempts.get(lastAttempt(step) ?? 0)?.end?.outcome.kind;
  const throws = kind === 'gate failed' || kind === 'timed out';
  return throws ? { error: `The call "${task.plan.title}" failed. ${step.reason}` } : { value: null };
}
