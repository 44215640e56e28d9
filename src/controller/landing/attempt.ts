import type { ActiveAttempt, Ended } from '../../attempt/active.ts';
import type { Findings } from '../../attempt/audit.ts';
import { journalBase } from '../../attempt/base.ts';
import { describeMerge, filesInConflict } from '../../attempt/conflicts.ts';
import { STOPPED } from '../../attempt/endings.ts';
import type { Engine, RunFacts } from '../../attempt/engine.ts';
import { shellContext } from '../../attempt/environment.ts';
import { storyRemarks } from '../../attempt/story-file.ts';
import { takeOutSuperseded } from '../../attempt/superseded.ts';
import { hasNoCode } from '../../attempt/work.ts';
import { worktreeFor } from '../../attempt/worktree.ts';
import { storyKeyOf } from '../../core/changes.ts';
import type { Outcome } from '../../core/events.ts';
import { mayCommit } from '../../core/revisions.ts';
import type { TaskPlan } from '../../core/run-plan.ts';
import type { Task } from '../../core/state.ts';
import { remarksOf, stepsWith } from '../../core/state.ts';
import type { Remark } from '../../core/terms.ts';
import type { Delivery } from '../../delivery/delivery.ts';
import { boardKeyOf } from '../../journal/definition.ts';
import { closeEntriesOf } from '../../landing/close-entries.ts';
import type { Landing } from '../../landing/land.ts';
import { finishCutOffLanding, land } from '../../landing/land.ts';
import { recordDeferrals } from '../../landing/story.ts';
import type { Tip } from '../../landing/tip.ts';
import type { Loop } from '../../loop/loop.ts';
import { gateHas, stepNamed } from '../../loop/loop.ts';
import { today } from '../../system/today.ts';
import type { Finished } from '../../tracker/tracker.ts';
import type { ShellContext } from '../../verify/run-command.ts';
import { takeBackInputs } from '../../worktree/inputs.ts';
import { worktreeOf } from '../../worktree/task-worktree.ts';
import type { Leased } from '../../worktree/worktree.ts';
import { landingMessage } from './message.ts';
import { preparePaperwork } from './paperwork.ts';
import { outcomeOfSetback } from './setbacks.ts';

export interface LandingEngine extends RunFacts, Pick<Engine, 'verifier' | 'currentTip' | 'journal'> {
  tip: Tip;
  delivery: Delivery;
  /** Brings the run in line with the user's board and epics. */
  followBoard(): Promise<void>;
}

class CalledOff extends Error {}

/** An attempt at a `land` step. */
export async function attemptLanding(engine: LandingEngine, active: ActiveAttempt, findings: Findings): Promise<Ended> {
  const { workspace } = engine;
  const { paperwork } = engine.definition;
  const { task } = active;
  const shell = shellContext(workspace.tracker, active);
  if (paperwork?.task === task.plan.key) {
    const { worktree, ...own } = await preparePaperwork(engine, active, paperwork, shell);
    const landing = {
      ...(await describeLanding(engine, active, worktree)),
      message: task.commitMessage ?? paperwork.message,
    };
    return queueLanding({ ...engine, ...own }, active, landing, shell, findings);
  }

  // There is nothing to land if all its steps were passed over, as with the retrospective of an unfinished epic.
  const hasEarlierWork = Object.keys(task.plan.passed ?? {}).length > 0;
  const didNothing =
    task.plan.kind !== 'story' && !hasEarlierWork && task.attempts.length === 1 && !worktreeOf(workspace, task);
  if (didNothing) return { outcome: { kind: 'passed' } };
  const worktree = await worktreeFor(engine, task.plan, shell);
  await journalBase(engine, task, worktree);
  await takeOutSuperseded(engine, task, worktree);
  await worktree.queue(() => takeBackInputs(workspace, worktree));
  const landing = { ...(await describeLanding(engine, active, worktree)), confirm: () => confirm(engine, task) };
  return queueLanding(engine, active, landing, shell, findings);
}

async function queueLanding(
  engine: LandingEngine,
  active: ActiveAttempt,
  landing: Landing,
  shell: ShellContext,
  findings: Findings,
): Promise<Ended> {
  const inTurn = (): Promise<Outcome> => landInTurn(engine, active, landing, shell, findings);
  try {
    return { outcome: await engine.tip.queue(() => landing.worktree.queue(inTurn)) };
  } catch (error) {
    if (!(error instanceof CalledOff)) throw error;
    return { outcome: { kind: 'interrupted', reason: 'The plan changed while it was landing.' } };
  }
}

/** The user may have blocked or rewritten the story, or taken back one that it needs. */
async function confirm({ state, followBoard }: LandingEngine, task: Task): Promise<void> {
  await followBoard();
  if (!mayCommit(state, task)) throw new CalledOff();
}

async function landInTurn(
  { definition, state, journal, workspace, verifier, tip, delivery }: LandingEngine,
  { attempt, task, stepState, adopted, signal }: ActiveAttempt,
  landing: Landing,
  shell: ShellContext,
  findings: Findings,
): Promise<Outcome> {
  // An earlier try may have landed the commit, and then crashed or failed before that was journaled.
  const hasTriedBefore =
    adopted || task.attempts.some((id) => id !== attempt.id && state.attempts.get(id)?.step === attempt.step);
  const commit = hasTriedBefore ? await finishCutOffLanding(workspace, tip, landing) : undefined;
  const ofStory = (): Remark[] => storyRemarks(workspace, task.plan, landing.worktree.projectDir);
  if (commit) return { kind: 'passed', commit, remarks: [...remarksOf(task), ...ofStory()] };

  await delivery.follow();
  await landing.confirm?.();
  if (landing.isStory) updateDeferredWork({ definition, workspace }, task.plan, landing.worktree);
  const before = tip.landed;
  const result = await land(verifier, tip, landing, shell);
  findings.checks = result.checks;
  if (result.tree) findings.trees = { before, after: result.tree };
  if (result.kind === 'landed') {
    const remarks = [
      ...result.checks.flatMap(({ verdict }) => (verdict.ok && verdict.remarks) || []),
      ...result.remarks,
      ...ofStory(),
    ];
    return { kind: 'passed', commit: result.commit, remarks: remarks.length > 0 ? remarks : undefined };
  }

  // The work stays on the tip only for an agent to repair. In every other case it goes back to how it was.
  const { trial } = result;
  const outcome = outcomeOfSetback(state, task, result);
  const repairable = outcome.kind === 'gate failed' && stepState.rule.repair !== undefined && !signal.aborted;
  await (repairable ? trial.keep() : trial.abandon());
  await journalBase({ state, journal }, task, landing.worktree);
  // Tests or hooks that were ended halfway have not failed.
  if (signal.aborted && !repairable) return STOPPED;
  if (!repairable || trial.formerBase === tip.landed) return outcome;
  const between = { files: filesInConflict(trial), from: trial.formerBase, to: tip.landed };
  return { ...outcome, merge: await describeMerge({ state, repo: workspace.repo }, task, between) };
}

/** Adds what the story has deferred to deferred-work.md, and closes the entries that it was planned to settle. */
function updateDeferredWork(
  { definition, workspace }: Omit<RunFacts, 'state'>,
  plan: TaskPlan,
  worktree: Leased,
): void {
  const [key, date] = [storyKeyOf(plan), today()];
  recordDeferrals(workspace, worktree, { key, names: plan.number ? [plan.number] : [], date });
  const story = definition.stories[key];
  if (story && workspace.tracker) closeEntriesOf(story, workspace.tracker, worktree.projectDir, date);
}

async function describeLanding(facts: RunFacts, active: ActiveAttempt, worktree: Leased): Promise<Landing> {
  const { task, stepState } = active;
  const { definition } = facts;

  const hadCode = definition.loop.steps.some((each) => task.steps.has(each.id) && gateHas(each, 'needsCode'));
  return {
    worktree,
    key: task.plan.key,
    message: await landingMessage(facts, active, worktree),
    boardKey: boardKeyOf(definition, task.plan),
    finished: finishedBy(definition.loop, task),
    isStory: task.plan.kind === 'story',
    merges: task.plan.pull?.kind === 'merge' ? task.plan.pull.commit : undefined,
    mustKeepCode: hadCode && !hasNoCode(task) && stepState.merge !== undefined,
    mustFinishTasks: stepsWith(task, 'passed').some(({ rule }) =>
      gateHas(stepNamed(definition.loop, rule.id), 'tracksTasks'),
    ),
  };
}

function finishedBy({ steps }: Loop, task: Task): Finished | undefined {
  if (task.plan.change?.kind === 'undo') return { undone: task.plan.change.story };
  if (task.plan.kind === 'story') return { story: storyKeyOf(task.plan) };
  const heldRetrospective = steps.some(
    (step) => task.steps.get(step.id)?.status === 'passed' && gateHas(step, 'reaches'),
  );
  return heldRetrospective && task.plan.epic !== undefined ? { retrospectiveOf: task.plan.epic } : undefined;
}
