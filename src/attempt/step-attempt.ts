import type { Outcome } from '../core/events.ts';
import { lastJudgedAttempt } from '../core/step-state.ts';
import { passedReviews } from '../core/tasks.ts';
import type { Judged, StepContext } from '../gates/check.ts';
import { CHECKS } from '../gates/registry.ts';
import type { Opening } from '../journal/opening.ts';
import { readOpening } from '../journal/opening.ts';
import { attemptDir } from '../journal/paths.ts';
import { settleWaitingLockfiles } from '../landing/settle-lockfiles.ts';
import type { Variables } from '../loop/variables.ts';
import { hasBegun, readExit } from '../runner/folder.ts';
import type { ExitRecord } from '../runner/protocol.ts';
import { isDiskFull } from '../system/disk.ts';
import { installForNewBase } from '../verify/agents-worktree.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { checksOf } from '../verify/verify-work.ts';
import { keepArtifacts } from '../worktree/ignored-artifacts.ts';
import { dropLeakingCommits } from '../worktree/leaks.ts';
import { snapshot } from '../worktree/snapshot.ts';
import { saveWork } from '../worktree/work-ref.ts';
import { codeOnly } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt, Ended } from './active.ts';
import type { Findings } from './audit.ts';
import { noteInputs } from './audit.ts';
import { catchUp } from './catch-up.ts';
import type { AttemptChanges } from './changes.ts';
import { findChanges } from './changes.ts';
import { isReview, workBesideChecks } from './checks-beside.ts';
import type { FinishedAttempt } from './documents.ts';
import { confineToOwnDocuments, judgeDocuments, restoreBoard, withOverreach, writtenDocuments } from './documents.ts';
import { outcomeOfChecks, outcomeOfExit, STOPPED, signEarlyCrash, usageOf } from './endings.ts';
import type { Engine } from './engine.ts';
import { shellContext } from './environment.ts';
import { verifyAtGate } from './gate-checks.ts';
import { runInPane } from './in-pane.ts';
import { provideInputs, restoreInputs } from './inputs.ts';
import { judge } from './judge.ts';
import { moveOldOutputs, returnOldOutputs } from './old-outputs.ts';
import { open, openingOf, stepContext } from './opening.ts';
import { earlierWork } from './prompt/previous.ts';
import { resultOf } from './prompt/results.ts';
import { variablesFor } from './prompt/variables.ts';
import { collectProtectedFiles } from './protected-files.ts';
import { withBuildSkill } from './skill/build-skill.ts';
import { applyStatusEdits } from './status-edits.ts';
import { closeStory } from './story-file.ts';
import {
  forbiddenChanges,
  mayNotChangeCode,
  outcomeBeforeUndo,
  undoAllLater,
  undoForbidden,
  undoReview,
} from './undo.ts';
import { gateOf, mayRestOnAnswer } from './work.ts';
import { worktreeFor } from './worktree.ts';
import { writableBy } from './writes.ts';

/** An attempt whose worktree is ready. */
interface Prepared {
  worktree: Leased;
  opening: Opening;
  context: StepContext;
  shell: ShellContext;
  variables(): Variables;
}

/** An attempt at an agent step or a command step: prepare the worktree, run the process in a pane, and judge the result. */
export async function attemptStep(engine: Engine, active: ActiveAttempt, findings: Findings): Promise<Ended> {
  const prepared = await prepare(engine, active);
  if ('setback' in prepared) return { outcome: prepared.setback };
  const { worktree, opening, variables, shell } = prepared;
  async function work(signal: AbortSignal): Promise<void> {
    if (!hasProcess(active)) return;
    findings.exit = await withBuildSkill(engine, active, { worktree, variables }, () =>
      runInPane(engine, { ...active, signal }, worktree, variables),
    );
  }
  try {
    if (!hasBegun(active.dir)) noteInputs(engine.workspace.tracker, active, worktree.projectDir);
    if (hasProcess(active) && !hasBegun(active.dir)) await moveOldOutputs(engine, active, worktree, prepared.context);
    const setback = await workBesideChecks(engine, active, { worktree, tree: opening.before, shell }, work);
    return await worktree.queue(() => conclude(engine, active, { ...prepared, setback }, findings));
  } catch (error) {
    if (!isDiskFull(error)) returnOldOutputs(active.tmp, worktree);
    // After a full disk this same attempt is picked up, and judged against its opening.
    if (mayNotChangeCode(active) && !isDiskFull(error)) {
      findings.undone = true;
      await worktree.queue(() => undoAllLater(active.dir, worktree, opening.before));
    }
    throw error;
  }
}

/**
 * Whether an agent or a command is to run. If not, a person or an earlier attempt has done the work, and only the gate
 * is left.
 */
function hasProcess({ attempt }: ActiveAttempt): boolean {
  return !attempt.byHand && attempt.judges === undefined;
}

async function prepare(engine: Engine, active: ActiveAttempt): Promise<Prepared | { setback: Outcome }> {
  const { workspace, verifier } = engine;
  const { attempt, task, stepState } = active;
  const shell = shellContext(workspace.tracker, active);

  const recorded = active.adopted ? readOpening(active.dir) : undefined;
  const caught = recorded
    ? { worktree: await worktreeFor(engine, task.plan, shell) }
    : await catchUp(engine, active, shell);
  if ('setback' in caught) return caught;
  const { worktree } = caught;
  if (!recorded) {
    await worktree.queue(() => installForNewBase(workspace, worktree, shell));
    await provideInputs(engine, worktree);
  }

  const checks = await checksOf(verifier, worktree);
  const lastOpening = openingOf(workspace.run, attempt, lastJudgedAttempt(stepState));
  const previous = lastOpening && (await earlierWork(worktree, lastOpening));
  const variables = (): Variables => variablesFor(engine, task, stepState, { previous, ...checks });
  const context = stepContext(engine, task.plan, worktree.projectDir, variables);
  return { worktree, context, shell, variables, opening: recorded ?? (await open(engine, active, worktree, context)) };
}

/** With a `setback`, the checks beside a review have cut it short. */
async function conclude(
  engine: Engine,
  active: ActiveAttempt,
  prepared: Prepared & { setback?: Outcome },
  findings: Findings,
): Promise<Ended> {
  const { workspace, verifier } = engine;
  const { attempt, task, step, stepState, dir } = active;
  const { worktree, opening, context, shell } = prepared;
  const refusal = collectProtectedFiles(workspace, active, worktree);
  returnOldOutputs(active.tmp, worktree);
  const changedInputs = await restoreInputs(engine, dir, worktree);
  const finished = { active, worktree, opening, context };
  if (prepared.setback) {
    const changes = await findChanges(verifier, worktree, opening.before, shell);
    await undoReview(workspace, dir, changes, prepared.setback);
    return { ...usageOf(active, findings.exit), outcome: prepared.setback, session: undefined };
  }
  await restoreBoard(engine, finished);
  closeStory(workspace, active, context.dir, opening.story);
  if (!mayNotChangeCode(active)) await settleWaitingLockfiles(workspace, worktree, shell);
  let changes = await findChanges(verifier, worktree, opening.before, shell);
  const overreached = await confineToOwnDocuments(engine, finished, changes.all);
  if (overreached) changes = await findChanges(verifier, worktree, opening.before, shell);
  findings.trees = { before: opening.before, after: changes.now.tree };
  const forbidden = forbiddenChanges(workspace, active, changes.all, writableBy(step, context, workspace.repo.prefix));
  // The work is saved now, so that it survives the loss of the worktree. It is not saved while it holds forbidden
  // changes, which would come back with it.
  if (step.access === 'write')
    await Promise.all([keepArtifacts(workspace, worktree), dropLeakingCommits(workspace, worktree)]);
  if (changes.all.length > 0 && forbidden.length === 0) await saveWork(workspace, worktree, changes.now.tree);

  const earlier = active.adopted ? outcomeBeforeUndo(dir) : undefined;
  let outcome =
    earlier ?? (hasProcess(active) ? outcomeOfExit(findings.exit, step, workspace.config.stallMs) : undefined);
  if (outcome && changes.all.length === 0) outcome = signEarlyCrash(outcome, findings.exit, attempt.task);
  outcome ??= changedInputs === undefined ? refusal : { kind: 'gate failed', reason: changedInputs };
  outcome ??= await judgeAttempt(engine, finished, { changes, shell }, findings);
  outcome = withOverreach(engine.journal, active, outcome);
  if (forbidden.length > 0) {
    await undoForbidden({ dir, secrets: workspace.secrets }, changes, forbidden, outcome);
    if (step.writes) await saveWork(workspace, worktree, (await snapshot(workspace, worktree)).tree);
  }
  const undone = forbidden.length > 0 || earlier !== undefined;
  const kept = changes.all.filter((change) => !forbidden.includes(change));
  const changedCode = passedReviews(task).length > 0 && codeOnly(workspace, kept).length > 0;
  const ended = { ...usageOf(active, findings.exit), outcome, ...(changedCode && { changedCode }) };
  // A reviewer whose changes were undone gets a new session. The old one would assume that they are still there, and
  // approve code that it has not seen.
  return (undone || overreached) && stepState.rule.vouches ? { ...ended, session: undefined } : ended;
}

async function judgeAttempt(
  engine: Engine,
  finished: FinishedAttempt,
  { changes, shell }: { changes: AttemptChanges; shell: ShellContext },
  findings: Findings,
): Promise<Outcome> {
  const { run, tracker } = engine.workspace;
  const { active, opening, context } = finished;
  const { attempt, step } = active;
  const exit =
    attempt.judges === undefined ? findings.exit : readExit(attemptDir(run, { ...attempt, id: attempt.judges }));
  const work = {
    writtenDocuments: () => writtenDocuments(engine, finished, changes.now.changes),
    answered: mayRestOnAnswer(active),
    verify: () => verifyAtGate(engine, active, changes, shell),
  };
  const result = { changes, report: exit?.report, notes: opening.notes, task: attempt.task, context, work };
  findings.checks = [
    ...(await judgeDocuments(active, work.writtenDocuments)),
    ...(await judge(engine, { ...step, gate: gateOf(engine.definition, active) }, result, shell)),
  ];
  applyStatusEdits(
    tracker,
    context.dir,
    findings.checks.flatMap(({ verdict }) => (verdict.ok && verdict.sets) || []),
  );
  return outcomeOfGate(active, findings.checks, exit);
}

function outcomeOfGate(active: ActiveAttempt, checks: Judged[], exit: ExitRecord | undefined): Outcome {
  const failed = checks.filter(({ verdict }) => !verdict.ok);
  // Tests that were ended halfway have not failed.
  const lacksChecks = failed.length > 0 || (isReview(active) && active.task.unchecked !== undefined);
  const cutShort = active.signal.aborted && lacksChecks && failed.every(({ name }) => CHECKS.get(name)?.costly);
  if (cutShort) return { ...STOPPED, unjudged: true };
  return outcomeOfChecks(checks, resultOf(active.step, exit?.report));
}
