import { runCapReached } from '../core/budget.ts';
import type { Stamped } from '../core/events.ts';
import { limitedName } from '../core/routes.ts';
import { type Attempt, attemptOf } from '../core/state.ts';
import { agentsAtWeeklyBudget } from '../core/weekly.ts';
import { joined } from '../text/lists.ts';
import { clip } from '../text/plain.ts';
import { clockTime, gist } from '../views/explain.ts';
import { subjectOf } from '../views/narrate.ts';
import { parkedHeadline, reasonLines } from '../views/parked.ts';
import { stateHeadline } from '../views/remarks.ts';
import { viewRun } from '../views/run-view.ts';
import { tally, tallyLine } from '../views/tally.ts';
import type { TaskView } from '../views/task-view.ts';
import { nameOf, viewNeeds } from '../views/task-view.ts';
import type { Source } from '../views/watcher.ts';

export interface News {
  event: 'parked' | 'approval' | 'usage-limit' | 'budget' | 'paused' | 'undelivered' | 'pull-request' | 'ended';
  headline: string;
  detail: string;
  story?: string;
  /** What to type. */
  next?: string;
}

export interface NewsTracker {
  on(event: Stamped): News[];
  atEnd(): News[];
}

/** Finds the events worth a notification. What is already so when the controller starts has been sent by an earlier one. */
export function trackNews({ state, moment }: Source): NewsTracker {
  const idOf = ({ step, toolCall }: TaskView): string => JSON.stringify([step, toolCall?.number]);
  const told = new Map([...state.open].map((task) => [task, viewNeeds(state, task, moment()).map(idOf)]));
  const limits = new Map<string, number | undefined>();
  for (const attempt of state.attempts.values()) newLimit(limits, attempt);
  let wasOutOfBudget = runCapReached(state, moment()) !== undefined;
  let wereAtBudget = agentsAtWeeklyBudget(state, moment());
  let wasHalted = state.halt?.kind === 'environment';
  let deliveryFix = state.deliveryBlock?.fix;
  let hadPull = state.pull.facts !== undefined;
  let pullFix = state.pull.obstacle?.fix;
  let hasMoved = state.attempts.size === 0;

  function aboutTask(event: Stamped): News[] {
    const task = state.tasks.get(subjectOf(event, state).task ?? '');
    if (!task) return [];
    const needs = viewNeeds(state, task, moment());
    const fresh = needs.filter((need) => !told.get(task)?.includes(idOf(need)));
    told.set(task, needs.map(idOf));
    return fresh.map((need) => ({
      event: need.cause === 'approval' || need.toolCall ? 'approval' : 'parked',
      headline: parkedHeadline(state, need),
      detail: reasonLines(state, need).join('\n'),
      story: need.key,
      next: need.next,
    }));
  }

  function aboutLimit(event: Stamped): News | undefined {
    const attempt = event.type === 'attempt-ended' && attemptOf(state, event.id);
    const name = attempt && newLimit(limits, attempt);
    if (!attempt || !name) return undefined;
    const detail = `It is tried again at ${clockTime(state.resting.get(name) ?? state.at)}. The run goes on by itself.`;
    return { event: 'usage-limit', headline: `${name} is at its usage limit`, detail, story: attempt.task };
  }

  function aboutHalt(): News | undefined {
    const isOutOfBudget = state.open.size > 0 && runCapReached(state, moment()) !== undefined;
    const isHalted = state.halt?.kind === 'environment';
    const event = isHalted && !wasHalted ? 'paused' : isOutOfBudget && !wasOutOfBudget ? 'budget' : undefined;
    [wasOutOfBudget, wasHalted] = [isOutOfBudget, isHalted];
    if (!event) return undefined;
    const { reason, next } = viewRun(state, moment());
    return {
      event,
      headline: event === 'paused' ? 'the run has paused' : 'the budget is used up',
      detail: gist(reason),
      next,
    };
  }

  function aboutWeek(): News | undefined {
    const atBudget = agentsAtWeeklyBudget(state, moment());
    const agents = atBudget.filter((name) => !wereAtBudget.includes(name)).join(' and ');
    wereAtBudget = atBudget;
    if (!agents) return undefined;
    const headline = `${agents} reached the weekly budget of ${state.settings.budget.weekly}%`;
    return { event: 'budget', headline, detail: `No new story starts on ${agents}. Those under way are finished.` };
  }

  function aboutDelivery(): News | undefined {
    const block = state.deliveryBlock;
    const isNew = block?.fix !== deliveryFix;
    deliveryFix = block?.fix;
    if (!block || !isNew) return undefined;
    return {
      event: 'undelivered',
      headline: 'landed work cannot be delivered',
      detail: gist(block.reason),
      next: block.fix,
    };
  }

  function aboutPull(): News | undefined {
    const { facts, obstacle } = state.pull;
    const [isNew, isNewObstacle] = [!hadPull, obstacle?.fix !== pullFix];
    [hadPull, pullFix] = [facts !== undefined, obstacle?.fix];
    if (facts && isNew)
      return { event: 'pull-request', headline: `pull request #${facts.number} is opened`, detail: facts.url };
    if (!obstacle || obstacle.waits || !isNewObstacle) return undefined;
    const detail = joined('\n', gist(obstacle.reason), facts?.url);
    return { event: 'pull-request', headline: 'the pull request is held up', detail, next: obstacle.fix };
  }

  return {
    on(event): News[] {
      hasMoved ||= ['attempt-ended', 'delivered', 'ci-read', 'pushed'].includes(event.type);
      return [...aboutTask(event), aboutLimit(event), aboutHalt(), aboutWeek(), aboutDelivery(), aboutPull()].filter(
        (news) => news !== undefined,
      );
    },
    atEnd(): News[] {
      if (!hasMoved && state.controllerEnded) return [];
      const view = viewRun(state, { ...moment(), controlled: false });
      const stuck = [...new Set(view.needsYou.map(nameOf))];
      const report = view.stories.length > 0 ? 'storyloop report' : undefined;
      const next = stuck.length > 0 ? (report ?? 'storyloop status') : (view.next ?? report);
      const detail = joined(
        '\n',
        clip(view.title, 200),
        tallyLine(tally(state, view), view),
        view.pullRequest?.summary,
        view.pullRequest?.url,
        stuck.length > 0 ? `Needs you: ${clip(stuck.join(', '), 200)}` : gist(view.reason),
        report !== next && report && `So far: ${report}`,
      );
      const headline = stateHeadline(view) === 'done' ? 'the run is done' : `the run has ended: ${stateHeadline(view)}`;
      return [{ event: 'ended', headline, detail, next }];
    },
  };
}

/**
 * The agent or model whose limit this attempt is the first to meet. Several attempts, and tries after a resume, run
 * into one limit. Its reset time tells it from the next.
 */
function newLimit(limits: Map<string, number | undefined>, { agent, end }: Attempt): string | undefined {
  if (!agent || !end) return undefined;
  const { outcome } = end;
  const recovered = outcome.kind === 'passed' ? [limitedName(agent), limitedName(agent, true)] : [];
  for (const name of recovered) if (limits.get(name) === undefined) limits.delete(name);
  if (outcome.kind !== 'usage limit') return undefined;
  const name = limitedName(agent, outcome.modelOnly);
  const isKnown = limits.has(name) && limits.get(name) === outcome.resetsAt;
  limits.set(name, outcome.resetsAt);
  return isKnown ? undefined : name;
}
