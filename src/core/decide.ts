import { layersToShed, layersToStartOn, mayBuildAhead, mayLand } from './ahead.ts';
import { type Moment, runCapReached, storyCapReached } from './budget.ts';
import type { AttemptStart } from './events.ts';
import { availability, dueSteps, standsBackFor } from './readiness.ts';
import type { Layer } from './run-plan.ts';
import { hasLostItsPurpose, isScript, tasksToConsider } from './scripts.ts';
import { type Attempt, type RunState, ruleOf, type Task, taskOf } from './state.ts';
import type { StepIn } from './step-state.ts';
import { lastAttempt } from './step-state.ts';
import { passedReviews } from './tasks.ts';
import type { AgentChoice } from './terms.ts';
import { agentsAtWeeklyBudget, heldByWeeklyBudget } from './weekly.ts';

export interface Decision {
  /** Steps whose condition is to be judged, or whose question is to be asked. They take no job. */
  prepare: { task: string; step: string; action: 'judge' | 'ask' }[];
  start: AttemptStart[];
  stop: number[];
  /** When a wait ends, in epoch milliseconds. */
  wakeAt?: number;
  /** Nothing runs, and nothing will until a person acts. */
  over: boolean;
}

interface Candidate {
  task: Task;
  step: StepIn<'pending'>;
  agent: AgentChoice | undefined;
  on: Layer[];
}

/** What to do next. It changes nothing, so it can be asked as often as anything happens. */
export function decide(state: RunState, moment: Moment): Decision {
  const decision: Decision = { prepare: [], start: [], stop: [], over: false };
  const outOfBudget = runCapReached(state, moment) !== undefined;
  // Landing costs nothing and saves finished work, so only a person's halt holds it.
  const onlyLand = outOfBudget || state.halt?.kind === 'environment';
  const frozen = state.halt !== undefined && state.halt.kind !== 'environment';
  const candidates: Candidate[] = [];

  const atBudget = agentsAtWeeklyBudget(state, moment);
  const ahead = mayBuildAhead(state, moment);
  let takenOver = false;
  let isHeld = false;

  const hasEnough = (): boolean => candidates.length >= state.settings.jobs;
  for (const task of frozen ? [] : tasksToConsider(state, moment, hasEnough)) {
    takenOver ||= task.takenOver;
    const on =
      task.plan.hold || task.takenOver || task.startedOver?.hasOldWork
        ? undefined
        : layersToStartOn(state, task, moment, ahead);
    if (!on) continue;
    if (heldByWeeklyBudget(state, task, atBudget) !== undefined) {
      isHeld = true;
      continue;
    }
    const mayWork = !onlyLand && storyCapReached(state, task, moment) === undefined;
    for (const step of dueSteps(task)) {
      const place = { task: task.plan.key, step: step.rule.id };
      if (step.rule.conditional && step.conditionHolds === undefined)
        decision.prepare.push({ ...place, action: 'judge' });
      else if (step.rule.kind === 'ask') decision.prepare.push({ ...place, action: 'ask' });
      else if (step.rule.kind === 'land' ? mayLand(state, task) && !standsBack(state, task, moment) : mayWork) {
        const found = availability(state, task, step, moment.now, atBudget);
        if ('agent' in found) candidates.push({ task, step, agent: found.agent, on });
        else decision.wakeAt = Math.min(decision.wakeAt ?? found.until, found.until);
      }
    }
  }

  // Judging a condition or asking a question may make a more urgent step ready, so jobs are handed out only afterwards.
  if (decision.prepare.length === 0) decision.start = fillJobs(state, candidates);
  const running = [...state.running];
  const working = running.some((attempt) => !isScript(state, attempt)) || decision.start.length > 0;
  const atStandstill = !working && (frozen || onlyLand || (isHeld && !decision.wakeAt));
  decision.stop = running
    .filter(
      (attempt) => mustStop(state, attempt, moment, outOfBudget) || hasLostItsPurpose(state, attempt, atStandstill),
    )
    .map((attempt) => attempt.id);
  decision.over = !working && running.length + decision.prepare.length === 0 && !decision.wakeAt && !takenOver;
  return decision;
}

function standsBack(state: RunState, task: Task, moment: Moment): boolean {
  const other = standsBackFor(state, task);
  return other !== undefined && storyCapReached(state, other, moment) === undefined;
}

/** Whether a process runs in a pane for it. Other attempts are the controller's own work, and cost nothing. */
function spends(state: RunState, attempt: AttemptStart): boolean {
  return ['agent', 'command'].includes(ruleOf(state, attempt).kind);
}

function mustStop(state: RunState, attempt: Attempt, moment: Moment, outOfBudget: boolean): boolean {
  const task = taskOf(state, attempt.task);
  if (state.halt?.kind === 'stopped' || task.takenOver || task.overtaken.includes(attempt.id)) return true;
  // The attempt is stopped but not overtaken: its outcome still counts, as the user may release the task again.
  if (task.plan.hold || task.plan.skip !== undefined) return true;
  return spends(state, attempt) && (outOfBudget || storyCapReached(state, task, moment) !== undefined);
}

function fillJobs(state: RunState, candidates: Candidate[]): AttemptStart[] {
  const active: AttemptStart[] = [...state.running];
  const started: AttemptStart[] = [];
  let free = state.settings.jobs - active.filter((attempt) => holdsJob(state, attempt)).length;
  const waitsForJob = ({ step }: Candidate): boolean => free <= 0 && step.rule.kind !== 'land';
  // While landings are the bottleneck, one more story would only add a worktree and an older base.
  const isBackedUp = candidates.filter(({ step }) => step.rule.kind === 'land').length > state.settings.jobs;
  const addsToQueue = ({ task, step }: Candidate): boolean =>
    isBackedUp && task.plan.kind === 'story' && task.attempts.length === 0 && step.rule.kind !== 'land';
  const eligible = candidates.filter((candidate) => !waitsForJob(candidate) && !addsToQueue(candidate));
  for (const candidate of eligible.sort((a, b) => urgency(state, b) - urgency(state, a))) {
    if (waitsForJob(candidate)) break;
    if (active.some((attempt) => clashes(state, attempt, candidate))) continue;
    const start = describeAttempt(state, state.attempts.size + started.length + 1, candidate);
    active.push(start);
    started.push(start);
    if (holdsJob(state, start)) free--;
  }
  return started;
}

/**
 * A landing never waits for a job. It occupies one only if other stories wait for it, so that the job is theirs next,
 * or if the run has a single job, so that each story starts on top of the one before.
 */
function holdsJob(state: RunState, attempt: AttemptStart & Pick<Attempt, 'jobFreedAt'>): boolean {
  if (attempt.jobFreedAt !== undefined && state.settings.jobs > 1) return false;
  if (ruleOf(state, attempt).kind !== 'land') return spends(state, attempt);
  return state.settings.jobs === 1 || (state.pathLengths.get(attempt.task) ?? 0) > 1;
}

/**
 * Landings first, as they free other stories; then the work around the stories; then the longest remaining path.
 * Among equals a story in flight goes on, which keeps worktrees few and their bases recent.
 */
function urgency(state: RunState, { task, step }: Candidate): number {
  const ceiling = state.tasks.size + 1;
  if (step.rule.kind === 'land') return ceiling + 1;
  const length = task.plan.kind === 'story' ? (state.pathLengths.get(task.plan.key) ?? 0) : ceiling;
  return length + (task.attempts.length > 0 ? 0.5 : 0);
}

/** One task lands at a time, and in one worktree only steps that read may overlap. */
function clashes(state: RunState, attempt: AttemptStart, { task, step }: Candidate): boolean {
  const other = ruleOf(state, attempt);
  if (attempt.task !== task.plan.key) return other.kind === 'land' && step.rule.kind === 'land';
  return other === step.rule || other.access === 'write' || step.rule.access === 'write';
}

function describeAttempt(state: RunState, id: number, { task, step, agent, on }: Candidate): AttemptStart {
  const { session, next } = step;
  const sheds = layersToShed(state, task);
  return {
    id,
    task: task.plan.key,
    step: step.rule.id,
    number: step.judged + 1,
    agent,
    resume: session && session.agent === agent?.name ? { id: session.id, totals: session.totals } : undefined,
    continues: next.after,
    previous: lastAttempt(step),
    fresh: step.opensRound || step.rule.retry === 'fresh',
    judges: next.kind === 'judge' ? next.of : undefined,
    byHand: next.kind === 'judge by hand' || undefined,
    // A task that merges a branch has a special base, which only its landing may move.
    catchUp: task.stale && step.rule.role !== 'triage' && task.plan.pull?.kind !== 'merge' ? true : undefined,
    moves: beginsOnNewestCode(task, step) || undefined,
    on: on.length > 0 ? on : undefined,
    sheds: sheds.length > 0 ? sheds : undefined,
  };
}

/** Files must not change under a session that goes on, and after a passed review the landing catches up anyway. */
function beginsOnNewestCode(task: Task, { rule, session, next }: StepIn<'pending'>): boolean {
  const isNew = !session && next.kind === 'work' && next.after === undefined;
  const isAgentsOwn = rule.kind === 'agent' && rule.role === 'main';
  return task.plan.kind === 'story' && isAgentsOwn && isNew && passedReviews(task).length === 0;
}
