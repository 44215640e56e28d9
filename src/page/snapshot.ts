import { basename } from 'node:path';
import { attemptSpending } from '../core/budget.ts';
import { unmetNeeds } from '../core/readiness.ts';
import { attemptOf, type RunState, taskOf } from '../core/state.ts';
import type { RunPaths } from '../journal/paths.ts';
import { count } from '../text/lists.ts';
import { oneLine, plain } from '../text/plain.ts';
import { askedForHelp, bareReason } from '../views/explain.ts';
import type { ViewMoment } from '../views/moment.ts';
import { questionIn } from '../views/question.ts';
import { type RunView, viewRun } from '../views/run-view.ts';
import { heldUpBy, tally } from '../views/tally.ts';
import { isOrphaned, type TaskView } from '../views/task-view.ts';
import { nameOfCall } from './call-names.ts';
import type { History } from './history.ts';
import type { PageAttempt, PageNeed, PageTask, RunContext, Snapshot } from './model.ts';
import { steeringOfNeed, steeringOfTask } from './offers.ts';

/** Every figure in it is one that `src/views` has worked out, for the terminal too. */
export function takeSnapshot(
  { paths, state, moment }: { paths: RunPaths; state: RunState; moment: ViewMoment },
  history: History,
  context: RunContext,
): Snapshot {
  const view = viewRun(state, moment);
  const { title, reason, next, startedAt, branch, jobs, usage, work, budget, resting, weekly, delivery, phase } = view;
  const { controlled } = moment;
  const behind = heldUpBy(view);
  const needs = view.needsYou.map((need) => pageNeed(state, need, [...behind(need.key)]));
  const [needy, heldUp] = [new Set(needs.map(({ key }) => key)), new Set(needs.flatMap(({ holdsUp }) => holdsUp))];
  const byKey = new Map([...view.stories, ...view.tasks].map((task) => [task.key, task]));
  return {
    run: {
      ...{ id: paths.id, project: basename(paths.projectDir), state: view.state, controlled, needs, ...context },
      ...{ title, reason, next, startedAt, branch, jobs, usage, work, budget, resting, weekly, delivery, phase },
      tally: tally(state, view),
      stopping: controlled && state.halt?.kind === 'stopped',
      resumable: isResumable(view),
      suggestedBudget: view.suggestedBudget,
      pullRequest: view.pullRequest,
      notices: [...view.notices],
      result: view.result ?? view.results,
      steps: view.steps.map(({ title, needs, state, cause, usage }) => ({ title, needs, state, cause, usage })),
    },
    tasks: [...state.tasks.keys()]
      .flatMap((key) => byKey.get(key) ?? [])
      .map((task) => ({
        ...pageTask(state, history, task),
        waitsFor: waitsFor(state, task, controlled, heldUp.has(task.key)),
        steering: needy.has(task.key) ? undefined : steeringOfTask(state, task),
      })),
    attempts: [...history.attempts.values()].map((attempt) => asOfNow(state, attempt, moment)),
    log: [...history.log],
  };
}

/** With nothing but parked work left, a resume would end at once. A script that has failed is run again by one. */
function isResumable({ state, next, stories, tasks, steps, needsYou, delivery, pullRequest }: RunView): boolean {
  if (state !== 'unfinished') return next !== undefined;
  const canGoOn = [...stories, ...tasks, ...steps].some(({ state, cause }) => state === 'waiting' && cause !== 'needs');
  const isHeldUp = delivery !== undefined || pullRequest?.obstacle !== undefined;
  return canGoOn || isHeldUp || needsYou.length === 0 || needsYou.some((need) => need.next === next);
}

function pageNeed(state: RunState, need: TaskView, holdsUp: string[]): PageNeed {
  const { key, step, cause, next } = need;
  const reason = plain(bareReason(need)).trim();
  const asks =
    cause === 'approval' || cause === 'tool call' || (cause === 'failure' && askedForHelp(taskOf(state, key), step));
  const question = asks && !need.toolCall ? questionIn(reason) : '';
  return {
    ...{ key, step, cause, next, reason, asks, holdsUp },
    question: question && question !== reason ? question : undefined,
    steering: steeringOfNeed(state, need),
  };
}

function pageTask(state: RunState, history: History, view: TaskView): PageTask {
  const { key, kind, number, epic, needs, builtOn, step, cause, commit, delivered, usage, remarks, phase } = view;
  return {
    ...{ key, kind, number, epic, builtOn, state: view.state, step, cause, commit, delivered, usage, remarks, phase },
    title: oneLine(view.title),
    undone: view.undone,
    reason: plain(view.reason),
    needs: [...needs],
    activity: view.attempt?.activity,
    oldWork: history.oldWork.get(key),
    ...(kind === 'call' && nameOfCall(history.calls, key)),
    steps: [...taskOf(state, key).steps.values()].map(({ rule: { id, kind, role }, status }) => ({
      id,
      kind,
      role,
      status,
    })),
  };
}

function waitsFor(state: RunState, view: TaskView, controlled: boolean, isHeldUp: boolean): string | undefined {
  if (view.state !== 'waiting') return undefined;
  switch (view.cause) {
    case 'needs': {
      if (isHeldUp) return 'you';
      const needs = unmetNeeds(state, taskOf(state, view.key));
      const numbers = needs.flatMap((key) => state.tasks.get(key)?.plan.number ?? []);
      return numbers.length === needs.length && needs.length <= 2 ? numbers.join(', ') : count(needs.length, 'need');
    }
    case 'takeover':
      return 'you';
    case 'usage limit':
    case 'weekly budget':
      return 'a limit';
    default:
      if (!controlled || view.cause === 'halt') return 'a resume';
      return view.cause === 'back-off' ? 'the model' : view.step === 'land' ? 'its turn' : 'a job';
  }
}

function asOfNow(state: RunState, shown: PageAttempt, moment: ViewMoment): PageAttempt {
  if (shown.outcome !== 'running') return shown;
  const attempt = attemptOf(state, shown.id);
  const { ms, usage } = attemptSpending(attempt, moment);
  return { ...shown, ms, usage, outcome: isOrphaned(attempt, moment) ? 'awaits resume' : 'running' };
}
