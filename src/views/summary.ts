import { undelivered } from '../core/standing.ts';
import { type RunState, taskOf } from '../core/state.ts';
import { runNumber } from '../journal/run-number.ts';
import { formatDuration } from '../text/duration.ts';
import { fitSummary } from '../text/fit.ts';
import { count, joined } from '../text/lists.ts';
import { clip, oneLine, plain } from '../text/plain.ts';
import { clockTime, gist } from './explain.ts';
import { alignRight, formatCost, formatTokens, formatTotalCost, formatWeekly } from './format.ts';
import type { ViewMoment } from './moment.ts';

import { describeParked } from './parked.ts';
import { phased, phaseLines } from './phases.ts';
import { pullText } from './pull-request.ts';
import type { RemarkSection } from './remarks.ts';
import { remarkLines, stateHeadline } from './remarks.ts';
import { storyResults, wholeResults } from './results.ts';
import { type RunView, viewRun, workOf } from './run-view.ts';
import { sideBySideLines } from './side-by-side.ts';
import { heldUpBy, tally, tallyLine } from './tally.ts';
import type { TaskView } from './task-view.ts';
import { builtOnText, nameOf, needsPerson } from './task-view.ts';
import { describeToolCall } from './tool-call.ts';

/** Items of each list that a summary shows; `state.md` has them all. */
const MOST_ITEMS = 10;

/** `columns` is the width of the terminal, if it is for one. */
export function summaryText(state: RunState, moment: ViewMoment, columns?: number): string {
  return summarise(state, viewRun(state, moment), moment, MOST_ITEMS, columns);
}

/** What needs a person comes last, where the eye of someone at a terminal falls first. */
export function summarise(state: RunState, view: RunView, moment: ViewMoment, most: number, columns?: number): string {
  const tasks = workOf(view);
  const inState = (wanted: TaskView['state']): TaskView[] => tasks.filter((task) => task.state === wanted);
  const behind = heldUpBy(view);
  let isCut = false;
  function section<Item>(heading: string, items: Item[], lines: (shown: Item[]) => string[], limit = most): string {
    if (items.length === 0) return '';
    const more = items.length - limit;
    isCut ||= more > 0;
    const body = [...lines(items.slice(0, limit)), ...(more > 0 ? [`… and ${more} more`] : [])];
    return [heading, ...body.map((line) => `  ${line}`)].join('\n');
  }

  const remarks = (heading: RemarkSection): string =>
    section(heading, remarkLines([...view.stories, ...view.tasks], heading), (lines) => lines);
  const results = wholeResults(view);
  const sections = [
    `${clip(view.title, 200)} (run ${view.run}): ${oneLine(stateHeadline(view))}\n${tallyLine(tally(state, view), view)}`,
    remarks('Rejected'),
    section(landedHeading(state, view), inState('done').filter(hasCommit), finishedLines),
    section(
      'Finished',
      inState('done').filter((task) => !hasCommit(task) && (task.kind === 'story' || isLoneWork(task, view))),
      finishedLines,
    ),
    section('By phase', phaseLines(view), (lines) => lines),
    section('By agent', agentLines(view), (lines) => lines),
    weeklyLines(view),
    sideBySideLines(state),
    remarks('Decided for you'),
    remarks('Deferred'),
    remarks('Worth a look'),
    section('Notices', view.notices.toReversed(), (notices) => notices.flatMap(noticeLines)),
    section('Tool calls that did not run', refusedCalls(state), (lines) => lines),
    section('Skipped', inState('skipped'), (shown) => shown.map((task) => skippedLine(state, task))),
    section(
      'Failed calls',
      inState('parked').filter((task) => !needsPerson(task)),
      (shown) => shown.map(reasonLine),
    ),
    section(moment.controlled ? 'Running' : 'Left running', inState('running'), (shown) => shown.map(runningLine)),
    section('Waiting', inState('waiting'), (shown) => shown.map(reasonLine)),
    section('Results', storyResults(view), (lines) => lines),
    results,
    view.stories.some(hasCommit) && reportLine(state),
    view.pullRequest && pullText(view.pullRequest),
    section(
      'Needs you',
      view.needsYou,
      (shown) => shown.flatMap((task) => describeParked(state, task, behind(task.key).size)),
      Math.ceil(most / 2),
    ),

    deliveryLines(state, view),
  ];
  const rest = isCut && `The whole list is in .storyloop/runs/${view.run}/state.md`;
  const blocks = [...sections, rest, closingLines(view)].filter((block) => typeof block === 'string');
  // A result may be code or JSON, which a line break would change.
  return joined('\n\n', ...blocks.map((block) => (columns && block !== results ? fitSummary(block, columns) : block)));

  /** Finished work that is no story is listed only in a run without stories, and only if something was attempted. */
  function isLoneWork({ key }: TaskView, { stories }: RunView): boolean {
    return stories.length === 0 && taskOf(state, key).attempts.length > 0;
  }
}

function reportLine({ plan }: RunState): string {
  return `What was built, judged and decided: storyloop report --run ${runNumber(plan.id)}`;
}

function hasCommit({ commit }: TaskView): boolean {
  return commit !== undefined;
}

function landedHeading(state: RunState, { branch }: RunView): string {
  return branch === undefined || undelivered(state).length > 0 ? 'Landed' : `Landed on ${oneLine(branch)}`;
}

function finishedLines(tasks: TaskView[]): string[] {
  return alignRight(
    tasks.map((task) => [
      task.commit?.slice(0, 7) ?? '',
      formatDuration(task.usage.ms),
      formatCost(task.usage),
      joined(
        ' ',
        phased(task),
        task.remarks.some(({ kind }) => kind === 'unverified') && '(unverified)',
        hasCommit(task) && !task.delivered && '(not delivered)',
        task.undone && `(undone in run ${runNumber(task.undone.run)})`,
      ),
    ]),
  );
}

function agentLines({ work }: RunView): string[] {
  return alignRight(
    work.byAgent.map((total) => [
      count(total.attempts, 'attempt'),
      formatDuration(total.ms),
      formatTotalCost(total),
      total.usd > 0 && total.tokens > 0 ? `${formatTokens(total.tokens)} tok` : '',
      oneLine(total.name),
    ]),
  );
}

function weeklyLines({ weekly, budget }: RunView): string {
  return weekly
    .map((each) =>
      oneLine(
        `${formatWeekly(each, budget.weekly)}.${each.resetsAt ? ` It resets at ${clockTime(each.resetsAt)}.` : ''}`,
      ),
    )
    .join('\n');
}

function noticeLines({ text, fix }: RunView['notices'][number]): string[] {
  return [clip(text, 500), ...(fix ? [`  Fix: ${oneLine(fix)}`] : [])];
}

function reasonLine(task: TaskView): string {
  return joined(
    ' ',
    `${phased(task)}: ${gist(task.reason)}`,
    task.cause === 'takeover' && `Next: ${oneLine(task.next ?? '')}`,
  );
}

function skippedLine(state: RunState, task: TaskView): string {
  const { branch } = taskOf(state, task.key);
  const hasWork = task.kind !== 'step' && task.kind !== 'call' && branch !== undefined;
  return joined(' ', reasonLine(task), hasWork && `Its work is on branch ${branch}.`);
}

function refusedCalls({ toolCalls }: RunState): string[] {
  return toolCalls
    .filter(({ status }) => status === 'rejected' || status === 'unanswered')
    .map((call) => `${call.status}: ${clip(describeToolCall(call), 300)}`);
}

function runningLine(task: TaskView): string {
  const { agent, ms = 0, activity } = task.attempt ?? {};
  const facts = joined(
    ', ',
    joined(' on ', task.step !== nameOf(task) && (task.step ?? ''), agent),
    formatDuration(ms),
    formatCost(task.usage),
    builtOnText(task.builtOn),
  );
  return joined(' · ', oneLine(`${phased(task)}: ${facts}`), activity && clip(activity, 80));
}

function deliveryLines(state: RunState, { delivery, branch }: RunView): string {
  if (!delivery) return '';
  const heading = `Not delivered: ${count(undelivered(state).length, 'landed commit')}, safe but not on ${oneLine(branch ?? 'a branch')}`;
  return `${heading}\n${plain(`${delivery.reason}\nFix: ${delivery.fix}`).replace(/^/gm, '  ')}`;
}

function closingLines({ state, reason, next }: RunView): string {
  if (next === undefined) return state === 'skipped' ? reason : '';
  if (state === 'unfinished') return `${reason} To go on: ${next}`;
  return plain(`${reason.slice(0, 2000)}\nNext: ${next}`);
}
