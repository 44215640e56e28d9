import { builtOn } from '../core/ahead.ts';
import { attemptSpending, withLive } from '../core/budget.ts';
import { storyKeyOf } from '../core/changes.ts';
import { stepsBefore } from '../core/graph.ts';
import { unreadGuidance } from '../core/guidance.ts';
import { isWholeRun, loopTask, steeringName } from '../core/names.ts';
import { addSpending } from '../core/outcomes.ts';
import { lastResults } from '../core/results.ts';
import { isWithdrawn } from '../core/revisions.ts';
import { PAPERWORK_FLOW, type TaskPlan } from '../core/run-plan.ts';
import type { Standing } from '../core/standing.ts';
import { needsOf, standingOf, stepStanding } from '../core/standing.ts';
import type { Attempt, RunState, Task, ToolCall } from '../core/state.ts';
import { attemptOf, stepsWith, taskOf } from '../core/state.ts';
import type { StepState } from '../core/step-state.ts';
import { noSpending } from '../core/tasks.ts';
import type { Json, Remark } from '../core/terms.ts';
import { someOf } from '../text/lists.ts';
import { clip, oneLine } from '../text/plain.ts';
import type { Explanation } from './explain.ts';
import { explain, nameToSteer } from './explain.ts';
import type { Cost } from './ledger.ts';
import { asCost } from './ledger.ts';
import type { ViewMoment } from './moment.ts';
import type { Undo } from './undos.ts';
export interface TaskView extends Explanation, Pick<TaskPlan, 'key' | 'title' | 'number' | 'epic' | 'needs'> {
  /** `step`: one step of a loop that has no stories. Its `title` is the step's id. */
  kind: TaskPlan['kind'] | 'step';
  /** What to type after `retry`, `approve` and the like. */
  name: string;
  state: Standing['state'];
  step: string | null;
  cause?: Extract<Standing, { cause: string }>['cause'];
  /** When a wait for a usage limit or a back-off ends. */
  until?: number;
  /** The stories under it that have not landed. */
  builtOn: string[];
  commit?: string;
  delivered: boolean;
  /** The later run that has taken its commit back, and the commit with which it did so. */
  undone?: Pick<Undo, 'run' | 'commit'>;
  usage: Cost;
  remarks: Remark[];
  /** What its last steps gave, by step. */
  results?: Record<string, Json>;
  /** The phase in which a script made this call. */
  phase?: string;
  /** The call that waits for approval, with its input as the agent gave it. */
  toolCall?: Pick<ToolCall, 'number' | 'tool' | 'input'>;
  /** Its running attempt. */
  attempt?: { id: number; number: number; agent?: string; startedAt: number; ms: number; activity?: string };
}

export function viewTask(
  state: RunState,
  task: Task,
  moment: ViewMoment,
  standing = standingOf(state, task, moment),
): TaskView {
  const { key, kind, title, number, epic } = task.plan;
  const step = task.steps.get(standing.step ?? '');
  const attempt = step?.status === 'running' ? attemptOf(state, step.attempt) : undefined;
  const call = 'call' in standing ? standing.call : undefined;
  const view: TaskView = {
    key,
    name: nameToSteer(state, task, standing),
    state: standing.state,
    step: standing.step ?? null,
    ...explain(state, task, standing),
    kind,
    title,
    number,
    epic,
    needs: task.needs,
    builtOn: task.end?.kind === 'done' ? [] : builtOn(state, task),
    cause: 'cause' in standing ? standing.cause : undefined,
    until: 'until' in standing ? standing.until : undefined,
    commit: task.commit,
    delivered: task.delivered,
    undone: undoOf(state, task, moment.undos),
    usage: asCost(
      withLive(state, moment, task.spent, task),
      task.attempts.map((id) => attemptOf(state, id)),
    ),
    remarks: remarksOn(task),
    results: lastResults(task),
    phase: phaseOf(task.plan),
    toolCall: call && { number: call.number, tool: call.tool, input: call.input },
    attempt: attempt && {
      id: attempt.id,
      number: attempt.number,
      agent: attempt.agent?.name,
      startedAt: attempt.startedAt,
      ms: attemptSpending(attempt, moment).ms,
      activity: moment.live.get(attempt.id)?.activity,
    },
  };
  if (standing.state !== 'running' || !attempt || !isOrphaned(attempt, moment)) return view;
  const reason = `Nothing is at work on ${attempt.step}. It goes on when the run is resumed.`;
  return { ...view, state: 'waiting', cause: 'halt', reason, attempt: undefined };
}

/** A run that is resumed may land a story again after its undo, so only a later undo on the same branch counts. */
function undoOf(state: RunState, { plan, commit, attempts }: Task, undos: Undo[] = []): TaskView['undone'] {
  if (plan.kind !== 'story' || !commit) return undefined;
  const landedAt = state.attempts.get(attempts.at(-1) ?? 0)?.startedAt ?? state.startedAt;
  const undo = undos.find(
    ({ story, branch, startedAt }) =>
      story === storyKeyOf(plan) && branch === state.settings.branch && startedAt > landedAt,
  );
  return undo && { run: undo.run, commit: undo.commit };
}

/** Whether the journal has the attempt as running although neither a controller nor a process of its own is alive. */
export function isOrphaned({ id }: Attempt, { controlled, idle }: ViewMoment): boolean {
  return !controlled && idle?.has(id) === true;
}

/** A view for each thing that a person must do for the task. */
export function viewNeeds(state: RunState, task: Task, moment: ViewMoment): TaskView[] {
  return needsOf(state, task, moment).map((standing) =>
    task === loopTask(state) ? viewStep(state, task, moment, standing) : viewTask(state, task, moment, standing),
  );
}

/** The steps of a loop that has no stories, each seen as a task of its own. */
export function viewSteps(state: RunState, moment: ViewMoment): TaskView[] {
  const task = loopTask(state);
  if (!task) return [];
  return [...task.steps.values()]
    .filter(({ rule }) => rule.role === 'main' && rule.kind !== 'land')
    .map((step) => ({
      ...viewStep(state, task, moment, stepStanding(state, task, step, moment), step),
      name: steeringName(state, task, step.rule.id),
    }));
}

function viewStep(state: RunState, task: Task, moment: ViewMoment, standing: Standing, main?: StepState): TaskView {
  const view = viewTask(state, task, moment, standing);
  const step = main ?? task.steps.get(standing.step ?? '');
  if (!step || step.rule.kind === 'land') return view;
  const { id, needs, repair } = step.rule;
  const attempts = task.attempts
    .map((each) => attemptOf(state, each))
    .filter((each) => [id, repair].includes(each.step));
  const spent = noSpending();
  for (const attempt of attempts) addSpending(spent, attemptSpending(attempt, moment));
  const usage = asCost(spent, attempts);
  const results = step.output === undefined ? undefined : { [id]: step.output };
  return { ...view, kind: 'step', title: id, needs, usage, remarks: step.remarks, results, commit: undefined };
}

export function phaseOf({ call }: TaskPlan): string | undefined {
  return (call as { phase?: string } | undefined)?.phase;
}

/**
 * A story may gain tests after an early step, so once it has landed, only the landing can mark it as unverified.
 * A retrospective and a new board are never marked so, as they have no code.
 */
function remarksOn(task: Task): Remark[] {
  // The user has removed its commit, so the remarks on that commit no longer apply.
  if (isWithdrawn(task)) return [];
  const landing = stepsWith(task, 'passed').find((step) => step.rule.kind === 'land');
  const hasCode = task.plan.kind !== 'epic' && task.plan.flow !== PAPERWORK_FLOW;
  const remarks = [...task.steps.values()].flatMap((step) =>
    step.remarks.filter(({ kind }) => kind !== 'unverified' || (hasCode && (!landing || step === landing))),
  );
  if (task.end?.kind === 'done' && task.plan.kind !== 'call')
    remarks.push(
      ...unreadGuidance(task).map(
        (text): Remark => ({ kind: 'unread guidance', text: `No agent saw this before it landed: ${text}` }),
      ),
    );
  return [...new Map(remarks.map((remark) => [remark.kind + remark.text, remark])).values()];
}

/** A failed call needs no person, because its script handles the failure. */
export function needsPerson({ state, kind, cause }: TaskView): boolean {
  return state === 'parked' && (kind !== 'call' || cause === 'approval');
}

/** A task's name in a line of news. A call is named by its title alone, as nobody has to type its key there. */
export function labelOf({ key, kind, title }: TaskPlan): string {
  return oneLine((kind === 'call' || isWholeRun({ key, kind })) && title ? clip(title, 60) : key);
}

/** A task's name where a person may act on it. A call gets its key, to type, and its title, to recognise it by. */
export function nameOf({ key, kind, title }: Pick<TaskView, 'key' | 'kind' | 'title'>): string {
  if (kind === 'step' || isWholeRun({ key, kind })) return clip(title, 60);
  return oneLine(kind === 'call' && title && title !== key ? `${key} ${clip(title, 60)}` : key);
}

/** An id for one wait for a person. It is stable while the wait lasts, and differs when the same step waits again. */
export function needId(state: RunState, { key, step, cause, toolCall }: TaskView): string {
  const task = taskOf(state, key);
  const flow = [...task.steps.values()].map(({ rule }) => rule);
  const beside = flow.filter(
    ({ id, role }) => role === 'main' && id !== step && !stepsBefore(flow, step ?? '').has(id),
  );
  const attempts = task.attempts.filter((id) => !beside.some((rule) => rule.id === attemptOf(state, id).step));
  return JSON.stringify([key, step, cause, toolCall?.number ?? attempts.length]);
}

export function builtOnText(stories: string[]): string {
  return stories.length > 0 ? oneLine(`built on ${someOf(stories, 3)}`) : '';
}
