import { type Moment, runCapReached, runSpending } from '../core/budget.ts';
import { loopTask } from '../core/names.ts';
import { lastResults } from '../core/results.ts';
import { scriptResult } from '../core/scripts.ts';
import { isComplete, isWorkDone, undelivered } from '../core/standing.ts';
import type { RunState, Task } from '../core/state.ts';
import { isSkippedByPerson } from '../core/step-state.ts';
import type { Budget, Cap, Json, WeeklyUsage } from '../core/terms.ts';
import { weeklyUsages } from '../core/weekly.ts';
import { count } from '../text/lists.ts';
import type { Explanation } from './explain.ts';
import { formatCap, formatWeekly } from './format.ts';
import type { Cost, Ledger } from './ledger.ts';
import { asCost, ledgerOf } from './ledger.ts';
import type { ViewMoment } from './moment.ts';
import type { PullView } from './pull-request.ts';
import { viewPull } from './pull-request.ts';
import type { TaskView } from './task-view.ts';
import { viewNeeds, viewSteps, viewTask } from './task-view.ts';

/** The run at one moment, as every view shows it. This is the document of `status --json`. */
export interface RunView extends Explanation {
  run: string;
  title: string;
  /**
   * `interrupted`: stopped by a person, or its controller died. `unfinished`: something is parked or undelivered, or the pull request is not finished.
   * `skipped`: it is over because a person skipped it, and nothing has landed.
   */
  state: 'running' | 'done' | 'skipped' | 'paused' | 'out of budget' | 'interrupted' | 'unfinished';
  startedAt: number;
  branch: string | undefined;
  jobs: number;
  stories: TaskView[];
  /** What is not a story: retrospectives, steps of run or epic scope, a script's calls. */
  tasks: TaskView[];
  /** The steps of a loop that has no stories; else empty. */
  steps: TaskView[];
  /** Each parked step, approval and tool call that waits for a person, also beside steps that run. */
  needsYou: TaskView[];
  usage: Cost;
  work: Ledger;
  budget: Budget;
  /** For a run that is out of budget, a value for `--budget` with which it would go on. */
  suggestedBudget?: string;
  /** The agents that are at their usage limit, as `claude`, or as `claude:opus` if only that model is. */
  resting: { agent: string; until: number }[];
  /** The agents' weekly allowances. One that reports none is listed, without a figure, only under a weekly budget. */
  weekly: ({ agent: string } & Partial<WeeklyUsage>)[];
  /** Why landed work is not on the branch. */
  delivery?: { reason: string; fix: string };
  /** Only in a run that is to end as one. */
  pullRequest?: PullView;
  notices: RunState['notices'];
  phase?: string;
  /** What the run's script returned. */
  result?: Json;
  /** What the last steps of a loop with no stories gave, by step. */
  results?: Record<string, Json>;
}

type Overall = Explanation & Pick<RunView, 'state' | 'suggestedBudget'>;

export function viewRun(state: RunState, moment: ViewMoment): RunView {
  const tasks = [...state.tasks.values()].map((task) => viewTask(state, task, moment));
  const steps = viewSteps(state, moment);
  const needsYou = [...state.open].flatMap((task) => viewNeeds(state, task, moment));
  const loop = loopTask(state);
  return {
    run: state.plan.id,
    title: state.plan.title,
    ...(isComplete(state) ? ending(state, tasks, steps) : overall(state, moment, tasks, needsYou.length)),
    startedAt: state.startedAt,
    branch: state.settings.branch,
    jobs: state.settings.jobs,
    stories: tasks.filter((task) => task.kind === 'story'),
    tasks: tasks.filter((task) => task.kind !== 'story'),
    steps,
    needsYou,
    usage: asCost(runSpending(state, moment), [...state.attempts.values()]),
    work: ledgerOf(state, moment),
    budget: state.settings.budget,
    resting: [...state.resting].filter(([, until]) => until > moment.now).map(([agent, until]) => ({ agent, until })),
    weekly: viewWeekly(state, moment),
    delivery: undelivered(state).length > 0 ? state.deliveryBlock : undefined,
    pullRequest: viewPull(state),
    notices: state.notices,
    phase: state.phase,
    result: scriptResult(state),
    results: loop && lastResults(loop),
  };
}

function viewWeekly(state: RunState, moment: Moment): RunView['weekly'] {
  return [...weeklyUsages(state, moment)]
    .filter(([, usage]) => usage || state.settings.budget.weekly !== undefined)
    .map(([agent, usage]) => ({ agent, percent: usage?.percent, resetsAt: usage?.resetsAt }));
}

function atWeeklyBudget(state: RunState, moment: Moment): Overall {
  const { weekly = 0 } = state.settings.budget;
  const reached = viewWeekly(state, moment).filter(({ percent = 0 }) => percent >= weekly);
  const higher = Math.min(100, Math.floor(Math.max(...reached.map(({ percent = 0 }) => percent)) / 10) * 10 + 10);
  const reason = `No new story starts: ${reached.map((each) => formatWeekly(each, weekly)).join(', and ')}.`;
  return outOfBudget(reason, `${higher}%`);
}

function outOfBudget(reason: string, suggestedBudget: string): Overall {
  return { state: 'out of budget', reason, next: `storyloop resume --budget ${suggestedBudget}`, suggestedBudget };
}

/** A run that is over only because it was skipped has not been done, whatever calls or steps passed on the way. */
function ending(state: RunState, tasks: TaskView[], steps: TaskView[]): Overall {
  const own = [...state.tasks.values()].filter(({ plan }) => plan.kind !== 'call' && plan.skip === undefined);
  const stories = own.filter(({ plan }) => plan.kind === 'story');
  const main = stories.length > 0 ? stories : own;
  const noStepPassed = steps.every((step) => step.state === 'skipped');
  const isSkipped = ({ end, steps }: Task): boolean =>
    end?.kind === 'skipped' || (noStepPassed && [...steps.values()].some(isSkippedByPerson));
  if (main.length === 0 || !main.every(isSkipped) || tasks.some(({ commit }) => commit))
    return { state: 'done', reason: '' };
  return { state: 'skipped', reason: 'It was skipped, so nothing has landed.' };
}

function overall(state: RunState, moment: ViewMoment, tasks: TaskView[], parked: number): Overall {
  const resume = 'storyloop resume';
  const { halt } = state;
  if (halt) {
    const next = halt.fix === undefined ? resume : `${halt.fix}\nThen: ${resume}`;
    return { state: halt.kind === 'stopped' ? 'interrupted' : 'paused', reason: halt.reason, next };
  }
  const cap = runCapReached(state, moment);
  if (cap && state.open.size > 0) {
    const amount = state.settings.budget[cap] ?? 0;
    const higher = Math.max(amount * 2, roundedUp(cap, runSpending(state, moment)[cap] * 1.5));
    const reason = `The run has used its budget of ${formatCap(cap, amount)}.`;
    return outOfBudget(reason, formatCap(cap, higher));
  }
  if (moment.controlled) return { state: 'running', reason: '' };
  if (!state.controllerEnded) return { state: 'interrupted', reason: 'The controller is not running.', next: resume };
  if (tasks.some(({ cause }) => cause === 'weekly budget')) return atWeeklyBudget(state, moment);

  const waiting = undelivered(state).length;
  const reasons = [
    parked > 0 ? `${parked} parked.` : '',
    waiting > 0 ? `${count(waiting, 'commit')} landed and not delivered.` : '',
    state.pull.obstacle ? 'The pull request is held up.' : '',
    !state.pull.obstacle && isWorkDone(state) ? 'The pull request is not finished.' : '',
  ];
  return { state: 'unfinished', reason: reasons.join(' ').trim() || 'Work is ready to go on.', next: resume };
}

/** Rounds a cap up to a figure that is short to type. */
function roundedUp(cap: Cap, amount: number): number {
  const unit = { usd: 1, tokens: 10 ** Math.floor(Math.log10(Math.max(amount, 10)) - 1), ms: 60_000 }[cap];
  return Math.ceil(amount / unit) * unit;
}

/**
 * The items of a list of the run's work. A loop with no stories is listed step by step. Its own task is added only if it
 * has a commit to show, or if it is unfinished although all its steps are over.
 */
export function workOf({ stories, tasks, steps }: RunView): TaskView[] {
  const hasOpenSteps = steps.some(({ state }) => state !== 'done' && state !== 'skipped');
  const addsToSteps = ({ state, commit }: TaskView): boolean =>
    state === 'done' ? commit !== undefined : !hasOpenSteps;
  return [...stories, ...steps, ...tasks.filter((task) => task.key !== steps[0]?.key || addsToSteps(task))];
}
