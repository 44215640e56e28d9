import { runSpending } from '../../core/budget.ts';
import { type RunState, stepOf, taskOf } from '../../core/state.ts';
import { formatDuration } from '../../text/duration.ts';
import { joined } from '../../text/lists.ts';
import { clip, oneLine } from '../../text/plain.ts';
import { clockTime, gist } from '../explain.ts';
import { formatCost, formatDollars, formatRoughly, formatWeekly } from '../format.ts';
import type { ViewMoment } from '../moment.ts';
import { type RunView, viewRun, workOf } from '../run-view.ts';
import { type Tally, tally } from '../tally.ts';
import type { TaskView } from '../task-view.ts';
import { nameOf } from '../task-view.ts';
import { activeLines } from './active.ts';
import type { Span } from './style.ts';

/** The data of a frame that is costly to work out, as it reads every task. It is reused from one tick to the next. */
export interface Survey {
  at: number;
  view: RunView;
  tally: Tally;
  parked: TaskView[];
  backingOff: TaskView[];
  waiting: TaskView[];
}

type Line = Span[];

export function survey(state: RunState, moment: ViewMoment): Survey {
  const view = viewRun(state, moment);
  const tasks = workOf(view);
  return {
    at: moment.now,
    view,
    tally: tally(state, view),
    parked: view.needsYou,
    backingOff: tasks.filter(({ cause }) => cause === 'back-off'),
    waiting: (view.stories.length > 0 ? view.stories : tasks).filter(
      (task) => task.state === 'waiting' && task.cause !== 'back-off',
    ),
  };
}

/** Gives at most `rows` lines. If they are too few, the running attempts and the parked tasks are both cut short. */
export function frame(
  state: RunState,
  surveyed: Survey,
  moment: ViewMoment,
  { columns, rows }: { columns: number; rows: number },
): Line[] {
  const { view, parked, waiting } = surveyed;
  const head = [
    titleLine(view),
    progressLine(state, surveyed, moment, columns),
    ...weeklyLines(view),
    ...pullLines(view),
  ];
  const alerts = [...haltLines(view), ...countdownLines(surveyed, moment)];
  const foot = waiting[0] ? [waitingLine(waiting[0], waiting.length)] : [];
  const running = [...state.running].filter(
    ({ task, step }) => stepOf(taskOf(state, task), step).rule.kind !== 'script',
  );
  // A story keeps its row from one step to the next.
  running.sort((a, b) => (taskOf(state, a.task).attempts[0] ?? 0) - (taskOf(state, b.task).attempts[0] ?? 0));
  const room = rows - head.length - alerts.length - foot.length - 2;
  const forParked = Math.min(parked.length * 2, Math.max(room - running.length, Math.floor(room / 2)));
  const active = within(running, room - forParked, 1, 'running', (shown) => activeLines(state, shown, moment, columns));
  const needs = within(parked, forParked, 2, 'for you: storyloop status', (shown) => shown.flatMap(parkedLines));
  const blocks = [head, [...active, ...foot], [...alerts, ...needs]].filter((block) => block.length > 0);
  return blocks.flatMap((block) => [[], ...block]).slice(1, rows + 1);
}

function within<Item>(
  items: Item[],
  room: number,
  each: number,
  more: string,
  draw: (shown: Item[]) => Line[],
): Line[] {
  if (items.length * each <= room || items.length === 0) return draw(items);
  const shown = items.slice(0, Math.max(0, Math.floor((room - 1) / each)));
  return [...draw(shown), [[`  … and ${items.length - shown.length} more ${more}`, 'dim']]];
}

function titleLine({ title, phase, branch }: RunView): Line {
  return [
    [clip(title, 200), 'bold'],
    [phase ? ` · ${clip(phase, 200)}` : '', 'cyan'],
    [branch ? ` → ${oneLine(branch)}` : '', 'dim'],
  ];
}

function progressLine(state: RunState, { view, tally }: Survey, moment: ViewMoment, columns: number): Line {
  const { total, done, skipped, parked, running, noun, leftMs } = tally;
  const spent = { ...runSpending(state, moment), unknown: view.usage.unknown };
  const cap = view.budget.usd !== undefined && `of ${formatDollars({ usd: view.budget.usd })}`;
  const facts = joined(
    ' · ',
    `${done}/${total} ${noun}`,
    formatDuration(spent.ms),
    formatCost(spent) && joined(' ', formatCost(spent), cap),
    leftMs !== undefined && `about ${formatRoughly(leftMs)} left`,
  );
  const width = columns < 60 ? 6 : columns < 100 ? 18 : 30;
  const upTo = (amount: number): number => Math.round((amount / Math.max(total, 1)) * width);
  const [over, stuck, begun] = [
    upTo(done + skipped),
    upTo(done + skipped + parked),
    upTo(done + skipped + parked + running),
  ];
  return [
    ['━'.repeat(over), 'green'],
    ['─'.repeat(stuck - over), 'red'],
    ['─'.repeat(begun - stuck), 'cyan'],
    ['─'.repeat(width - begun), 'dim'],
    [` ${facts}`],
  ];
}

function weeklyLines({ weekly, budget }: RunView): Line[] {
  return weekly.map((each) => [[oneLine(formatWeekly(each, budget.weekly)), 'dim']]);
}

function pullLines({ pullRequest }: RunView): Line[] {
  if (!pullRequest) return [];
  const { summary, url } = pullRequest;
  return [[[summary]], ...(url ? [[[oneLine(url), 'dim']] satisfies Line] : [])];
}

function haltLines({ state, reason, next, delivery, pullRequest }: RunView): Line[] {
  const obstacle = pullRequest?.obstacle;
  return [
    ...(state === 'running' || next === undefined ? [] : alertLines(gist(reason), next)),
    ...(delivery ? alertLines(`Not delivered: ${gist(delivery.reason)}`, delivery.fix) : []),
    ...(obstacle ? alertLines(`Pull request: ${gist(obstacle.reason)}`, obstacle.fix) : []),
  ];
}

function countdownLines({ view, backingOff }: Survey, { now }: ViewMoment): Line[] {
  const [first, ...others] = backingOff.filter(({ until = 0 }) => until > now);
  const texts = view.resting
    .filter(({ until }) => until > now)
    .map(
      ({ agent, until }) =>
        `${agent} is at its usage limit: back in ${formatDuration(until - now)}, at ${clockTime(until)}`,
    );
  if (first) {
    const who = joined(' ', nameOf(first), others.length > 0 && `and ${others.length} more`);
    texts.push(`${who}: next try in ${formatDuration((first.until ?? now) - now)}, after a service error`);
  }
  return texts.map((text) => [[`~ ${oneLine(text)}`, 'yellow']]);
}

function waitingLine(first: TaskView, amount: number): Line {
  const text = `${nameOf(first)} ${gist(first.reason).replace(/^\w/, (letter) => letter.toLowerCase())}`;
  return [[amount > 1 ? `  ${amount} waiting. ${text}` : `  ${text}`, 'dim']];
}

function parkedLines(task: TaskView): Line[] {
  // One line may not hold all of a call, and nobody should approve it on a part.
  const next = task.toolCall ? `read it: storyloop status   then: ${task.next}` : task.next;
  return alertLines(`${nameOf(task)}: ${gist(task.reason)}`, next ?? '');
}

function alertLines(text: string, next: string): Line[] {
  return [
    [['! ', 'red'], [text]],
    [
      ['  → ', 'dim'],
      [oneLine(next), 'bold'],
    ],
  ];
}
