import { undelivered } from '../core/standing.ts';
import { type RunState, taskOf } from '../core/state.ts';
import { count } from '../text/lists.ts';
import type { ViewMoment } from '../views/moment.ts';
import { parkedHeadline, reasonLines } from '../views/parked.ts';
import { type RunView, viewRun } from '../views/run-view.ts';
import { heldUpBy, tally, tallyLine } from '../views/tally.ts';
import type { TaskView } from '../views/task-view.ts';
import type { Need, Report, TaskRecords, TaskReport } from './model.ts';
import { reportTask } from './task-report.ts';

/** The report of a run, from its state and from what `records` has for each task. It reads nothing itself. */
export function buildReport(state: RunState, moment: ViewMoment, records: ReadonlyMap<string, TaskRecords>): Report {
  const view = viewRun(state, moment);
  const { run, title, branch, startedAt, usage, notices } = view;
  const report = (task: TaskView): TaskReport => reportTask(state, task, records.get(task.key));
  const stories = view.stories.map(report);
  const others = view.tasks.filter(
    ({ key, kind, commit, results }) =>
      kind !== 'call' && (commit || results || taskOf(state, key) === state.script || taskOf(state, key).spent.tokens),
  );
  const withResult = (task: TaskView): TaskView =>
    view.result !== undefined && task.key === state.script?.plan.key
      ? { ...task, results: { script: view.result } }
      : task;
  return {
    ...{ run, title, state: view.state, branch, startedAt, usage },
    progress: tallyLine(tally(state, view), view),
    needsYou: [
      ...runNeeds(state, view),
      ...parkedNeeds(state, view),
      ...view.tasks.flatMap(rejectedEpic),
      ...stories.flatMap(tasksForPerson),
    ],
    stories,
    tasks: others.map(withResult).map(report),
    notices,
  };
}

/** The part of a report that is about these tasks. What holds up the whole run stays, if one of them is not over. */
export function narrowReport(report: Report, keys: string[]): Report {
  const isWanted = ({ key }: TaskReport): boolean => keys.includes(key);
  const [stories, tasks] = [report.stories.filter(isWanted), report.tasks.filter(isWanted)];
  const isOver = [...stories, ...tasks].every(({ state, commit, delivered }) =>
    state === 'done' ? delivered || !commit : state === 'skipped',
  );
  const needsYou = report.needsYou.filter(({ task }) => (task === undefined ? !isOver : keys.includes(task)));
  return { ...report, stories, tasks, needsYou, notices: [] };
}

function runNeeds(state: RunState, view: RunView): Need[] {
  const { delivery, reason, next, branch = 'a branch' } = view;
  const needs: Need[] = [];
  // Parked stories and a blocked delivery have entries of their own, so the run needs none if it only waits for those.
  const isExplained = view.state === 'unfinished' && (view.needsYou.length > 0 || delivery !== undefined);
  if (next !== undefined && !isExplained)
    needs.push({ kind: 'run', headline: `The run is ${view.state}`, detail: reason.split('\n'), next });
  if (delivery) {
    const headline = `${count(undelivered(state).length, 'landed commit is', 'landed commits are')} not on ${branch} yet`;
    needs.push({ kind: 'delivery', headline, detail: delivery.reason.split('\n'), next: delivery.fix });
  }
  return needs;
}

function parkedNeeds(state: RunState, view: RunView): Need[] {
  const behind = heldUpBy(view);
  return view.needsYou
    .map((task) => ({ task, heldUp: behind(task.key).size }))
    .sort((a, b) => b.heldUp - a.heldUp)
    .map(({ task, heldUp }) => ({
      kind: 'parked',
      task: task.key,
      headline: `${parkedHeadline(state, task)}${heldUp > 0 ? `, and holds up ${count(heldUp, 'story', 'stories')}` : ''}`,
      detail: reasonLines(state, task),
      next: task.next,
    }));
}

function rejectedEpic({ key, epic, remarks }: TaskView): Need[] {
  if (!remarks.some(({ kind }) => kind === 'verdict')) return [];
  const detail = remarks.filter(({ kind }) => kind === 'verdict' || kind === 'action item').map(({ text }) => text);
  return [{ kind: 'rejected epic', task: key, headline: `Epic ${epic} was rejected by its retrospective`, detail }];
}

function tasksForPerson({ key, state, undone, deferred }: TaskReport): Need[] {
  const detail = deferred.filter(({ forPerson }) => forPerson).map(({ text }) => text);
  if (state !== 'done' || undone || detail.length === 0) return [];
  const headline = `${key} has landed with ${count(detail.length, 'task')} that only a person can do`;
  return [{ kind: 'task for a person', task: key, headline, detail }];
}
