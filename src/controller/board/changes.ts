import type { RunFacts } from '../../attempt/engine.ts';
import type { Event } from '../../core/events.ts';
import { hasWork, isWithdrawn } from '../../core/revisions.ts';
import type { EpicText, PlannedText, Revision, TaskPlan } from '../../core/run-plan.ts';
import type { RunState, Task } from '../../core/state.ts';
import { stepsWith, taskOf } from '../../core/state.ts';
import { fingerprint } from '../../plan/fingerprint.ts';
import { isOpen, isRunnable } from '../../plan/runnable.ts';
import { shellWord } from '../../text/plain.ts';
import type { Sprint, Story, Tracker } from '../../tracker/tracker.ts';
import type { Replanned } from './needs.ts';
import { isOnBoard, needsByPlan } from './needs.ts';

type Run = Omit<RunFacts, 'workspace'>;
export type Replan = (run: RunFacts, tracker: Tracker, dir: string, sprint: Sprint) => Promise<Replanned>;

/** The user's board and epics as they are now. */
export interface Board {
  sprint: Sprint;
  /** Undefined if they cannot be planned, in which case only the statuses count. */
  planned: Replanned | undefined;
  /** It was read from the last commit, so it may lack an edit that is still in the checkout. */
  isCommittedOnly: boolean;
  /** Those of the new stories that no worktree could have until the user commits them. */
  uncommitted: Set<string>;
}

/** The tasks that the run lacks. Their needs on each other follow with the revisions, once all of them are there. */
export function additions({ state }: Run, { planned }: Board): Event[] {
  const tasks = planned?.tasks ?? [];
  return tasks.flatMap((task, index): Event[] => {
    if (state.tasks.has(task.key) || task.kind === 'run') return [];
    const plan = {
      ...task,
      needs: task.needs.filter((need) => state.tasks.has(need)),
      story: planned?.stories[task.key],
    };
    return [{ type: 'story-added', plan, before: tasks.slice(index).find(({ key }) => state.tasks.has(key))?.key }];
  });
}

/** What has changed for the run's tasks and epics. */
export function revisions(run: Run, board: Board): Event[] {
  const listed = new Map(board.sprint.stories.map((story) => [story.key, story]));
  const planned = new Map(board.planned?.tasks.map((task) => [task.key, task]));
  const needsNow = needsByPlan(run.state, board.planned);
  const tasks = [...run.state.tasks.values()].flatMap((task): Event[] => {
    const { key, kind } = task.plan;
    const needs = task.plannedNeeds;
    if ((task.end?.kind === 'done' && kind === 'story') || isWithdrawn(task)) return [];
    const now = planned.get(key);
    const revision: Revision = {
      ...(isOnBoard(task) ? standingOnBoard(run, board, task, listed.get(key), now) : task.plan),
      needs: needsNow(task) ?? needs,
    };
    const { hold, skip, closed, workedFrom } = revision;
    const isSame = summary(run.state, { ...task.plan, needs }) === summary(run.state, revision);
    const changed = isOnBoard(task) ? { story: revision.story, passed: revision.passed } : {};
    if (isSame && !changed.story) return [];
    return [
      {
        type: 'task-revised',
        task: key,
        revision: { hold, skip, closed, workedFrom, needs: revision.needs, ...changed },
      },
    ];
  });
  return [...epicRevisions(run, board, listed), ...tasks];
}

function summary(state: RunState, { hold, skip, closed, workedFrom, needs }: Revision): string {
  const open = needs.filter((need) => taskOf(state, need).end?.kind !== 'done').sort();
  return JSON.stringify([hold?.reason, skip, closed, workedFrom, open]);
}

function standingOnBoard(
  run: Run,
  board: Board,
  task: Task,
  story: Story | undefined,
  now: TaskPlan | undefined,
): Omit<Revision, 'needs'> {
  const { key, hold, skip, closed, workedFrom } = task.plan;
  const asItIs = { hold, skip, closed, workedFrom };
  const isSetAside = skip !== undefined || (hold !== undefined && (hold.code ?? 'status') === 'status');
  // The story's own landing sets it to done, and that can reach the board before the journal has the landing.
  if (story?.status === 'done' && stepsWith(task, 'running').some(({ rule }) => rule.kind === 'land')) return asItIs;
  if (!story) return { skip: 'You took it off your board.', closed: true, workedFrom };
  const youSet = `You set it to "${story.status}" on your board.`;
  if (!isOpen(story)) return { skip: youSet, closed: true, workedFrom };
  if (!isRunnable(story)) {
    if (isSetAside && !closed && (hold || !now?.hold)) return asItIs;
    const fix = story.hold?.fix ?? `Set it back to backlog, or go on without it: storyloop skip ${shellWord(key)}`;
    return { hold: { code: 'status', reason: story.hold?.message ?? youSet, fix }, workedFrom };
  }
  if (isSetAside && board.isCommittedOnly) return asItIs;
  if (board.uncommitted.has(key)) {
    const reason = 'It is on your board, but not yet in the commit that the run builds on.';
    return { hold: { code: 'uncommitted', reason, fix: 'Commit the board and its story file.' } };
  }
  const passed = (isSetAside || hold?.code === 'uncommitted') && !hasWork(task) ? now?.passed : undefined;
  return { ...standingOfText(run, board, task), passed };
}

function standingOfText({ definition }: Run, board: Board, task: Task): Omit<Revision, 'needs'> {
  const { key } = task.plan;
  const [was, planned] = [definition.stories[key], board.planned?.stories[key]];
  // An empty text means that the file was moved or cleaned away, not that the story has changed.
  const isChanged = planned && planned.text !== '' && fingerprint(planned.text) !== fingerprint(was?.text ?? '');
  const story = isChanged ? { ...planned, listing: task.plan.story?.listing } : undefined;
  const begunWith = hasWork(task) ? (task.plan.workedFrom ?? fingerprint(was?.text ?? '')) : undefined;
  return { story, ...outdatedWork(key, begunWith, story ?? was) };
}

/** Work that began from another text than the story has now is held until a person has chosen. */
export function outdatedWork(
  key: string,
  begunWith: string | undefined,
  story: PlannedText | undefined,
): Pick<TaskPlan, 'hold' | 'workedFrom'> {
  if (begunWith === undefined || !story?.text || begunWith === fingerprint(story.text)) return {};
  const retry = `storyloop retry ${shellWord(key)}`;
  const reason = `Its text${story.source ? ` in ${story.source}` : ''} has changed since its work began.\nTo keep that work, and have it reviewed against the new text: ${retry}`;
  return { hold: { code: 'outdated', reason, fix: `${retry} --fresh` }, workedFrom: begunWith };
}

function epicRevisions({ definition, state }: Run, { planned }: Board, listed: Map<string, Story>): Event[] {
  return Object.values(planned?.epics ?? {}).flatMap((now): Event[] => {
    const finishes = now.stories.every((key) => state.tasks.has(key) || !isOpen(listed.get(key) as Story));
    const was = definition.epics[now.id];
    const facts = (epic: EpicText): string =>
      JSON.stringify([epic.stories, epic.finishes, epic.retrospective?.key, epic.retrospective?.open]);
    const epic = { ...now, finishes };
    return was && facts(was) === facts(epic) ? [] : [{ type: 'epic-revised', epic }];
  });
}
