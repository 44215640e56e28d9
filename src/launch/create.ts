import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { linkRuns } from '../controller/run-links.ts';
import type { RunPlan } from '../core/run-plan.ts';
import type { Json } from '../core/terms.ts';
import { fileAt } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { listRefs, updateRefs } from '../git/repository.ts';
import { markAsSideRun } from '../journal/current.ts';
import type { Definition } from '../journal/definition.ts';
import { writeDefinition } from '../journal/definition.ts';
import { listRunFolders, listRuns, type RunPaths, runPaths } from '../journal/paths.ts';
import { runNumber } from '../journal/run-number.ts';
import { createJournal } from '../journal/write.ts';
import { followArtifacts } from '../landing/artifacts.ts';
import { runRefs } from '../landing/refs.ts';
import { questionFor } from '../plan/inference.ts';
import type { Problem } from '../problem.ts';
import { UserError } from '../problem.ts';
import type { BaselineOptions } from '../verify/baseline.ts';
import { takeBaseline } from '../verify/baseline.ts';
import { unattributed } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { openVerifier, verifyPolicy } from '../verify/verifier.ts';
import { artifactCopies } from '../worktree/artifact-copies.ts';
import { release, renameLease } from '../worktree/lease.ts';
import type { Pool } from '../worktree/pool.ts';
import { leasedAs } from '../worktree/pool.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import { openWorkspace, type Workspace } from '../worktree/workspace.ts';
import type { CheckoutInputs } from './checkout-inputs.ts';
import { hashStepFiles } from './drift.ts';
import type { EarlierRuns } from './earlier-runs.ts';
import { forgetLandedLayers } from './earlier-work.ts';
import { endQueries } from './end-queries.ts';
import { inferStep } from './inference.ts';
import { inherit, inheritArtifacts, inheritKeptArtifacts } from './inherit.ts';
import { keepInputs } from './inputs.ts';
import type { Ready } from './preflight.ts';
import { plannedEpics, plannedStories } from './replan.ts';
import { changeCommand, changedStories } from './side-run.ts';
import { findWarnings } from './warnings.ts';

export interface Creation {
  /** For work of storyloop's own, which must not become the latest run. */
  query?: string;
  extra?: Partial<Pick<Definition, 'input' | 'questions' | 'workflow' | 'command'>>;
  inputs?: CheckoutInputs;
  interrupt: AbortSignal;
  tell(notice: Problem): void;
  baseline?: BaselineOptions;
}

/** Makes the run's folder and takes the baseline of the project's checks. The caller holds the repository's lock. */
export async function prepareRun(
  ready: Ready,
  { query, extra, interrupt, tell, baseline }: Creation,
): Promise<Verifier> {
  const { project, repo, start, owing } = ready;
  await removeFalseStarts(repo, project.dir, ready.earlierRuns);
  const run = makeFolder(project.dir, query);
  try {
    if (owing && !query) inheritArtifacts(owing.run, run);
    const workspace = await openWorkspace({ repo, run, config: project.config, tracker: project.tracker, start });
    await releaseLanded(workspace.pool, ready.earlierRuns);
    await endQueries(workspace.pool, workspace.run.projectDir);
    const [warnings] = await Promise.all([
      findWarnings(workspace, ready.runPlan, ready.agents),
      followArtifacts(workspace),
    ]);
    for (const warning of warnings) tell(warning);
    const verifier = openVerifier(workspace, verifyPolicy({ loop: project.loop, workflow: extra?.workflow }));
    await checkBoardReachesWorktrees(workspace);
    if (verifier.policy === 'baseline first') await takeBaseline(verifier, unattributed(run, interrupt), baseline);
    return verifier;
  } catch (error) {
    rmSync(run.dir, { recursive: true, force: true });
    throw error;
  }
}

/** Deletes the runs that were killed before they had a journal. Any work in their refs is still held by an earlier run. */
async function removeFalseStarts(repo: Repository, projectDir: string, earlierRuns: EarlierRuns): Promise<void> {
  for (const run of listRunFolders(projectDir).filter(
    ({ journal, attempts }) => !existsSync(journal) && !existsSync(attempts),
  )) {
    const refs = [...earlierRuns.refs.keys()].filter((ref) => ref.startsWith(runRefs(run.id).all));
    await updateRefs(repo, Object.fromEntries(refs.map((ref) => [ref, undefined])));
    rmSync(run.dir, { recursive: true });
  }
}

function makeFolder(projectDir: string, query: string | undefined): RunPaths {
  const number = runNumber(listRuns(projectDir).at(-1)?.id ?? '0') + 1;
  const stamp = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  const run = query ? runPaths(projectDir, `${query}-${stamp}`, 'queries') : runPaths(projectDir, `${number}-${stamp}`);
  rmSync(run.dir, { recursive: true, force: true });
  mkdirSync(run.inbox, { recursive: true, mode: 0o700 });
  return run;
}

/** A crash can come between a story's landing and the return of its worktree. */
async function releaseLanded(pool: Pool, earlierRuns: EarlierRuns): Promise<void> {
  for (const { run, state } of earlierRuns.runs) {
    for (const task of state.tasks.values()) {
      const worktree = task.end?.kind === 'done' ? leasedAs(pool, leaseName(run.id, task.plan)) : undefined;
      if (worktree?.record.lease.run === run.id) await release(pool, worktree);
    }
  }
}

/** From here on the run exists, and can be resumed. */
export async function beginRun(
  ready: Ready,
  { run, repo, pool }: Workspace,
  { query, extra, inputs, tell }: Creation,
): Promise<void> {
  const { start, earlierRuns, owing } = ready;
  const plan: RunPlan = { ...ready.runPlan, id: run.id };
  const files = await keepInputs(run, inputs?.paths ?? []);
  const basis = { ...define(ready), inputs: { flags: inputs?.flags ?? [], files }, ...extra };
  const inheritance = await inherit(repo, plan, basis, query ? { runs: [], refs: new Map() } : earlierRuns, owing);
  const { refs, notes, earlierChanges, notices } = inheritance;
  inheritKeptArtifacts(inheritance, run);
  forgetLandedLayers(plan.tasks, ready.plan?.sprint.stories ?? []);
  for (const notice of notices) tell(notice);
  writeDefinition(run, { ...basis, notes, earlierChanges, paperwork: ready.paperwork });

  const own = runRefs(run.id);
  const branch = `refs/heads/${plan.settings.branch}`;
  const isNewBranch = plan.settings.branch !== ready.checkoutBranch && !(await listRefs(repo, branch)).has(branch);
  const entries = Object.entries({
    [own.landed]: start,
    [own.delivered]: start,
    ...(isNewBranch && { [branch]: start }),
    ...refs,
  });
  // The earlier runs let go of their work only once this one holds it.
  await updateRefs(repo, Object.fromEntries(entries.filter(([, commit]) => commit !== undefined)));
  if (plan.tasks.some(({ change, commit }) => change && !commit)) markAsSideRun(run);
  createJournal(run.journal, plan);
  for (const [name, from] of inheritance.sources) renameLease(pool, from.name, name);
  await linkRuns(run.projectDir);
  await updateRefs(repo, Object.fromEntries(entries.filter(([, commit]) => commit === undefined)));
}

function define({
  project,
  plan,
  runPlan,
  start,
  checkoutBranch,
  note,
}: Ready): Omit<Definition, 'notes' | 'earlierChanges' | 'inputs'> {
  const all = plan?.sprint.stories ?? [];
  const { notify: _notify, pr: _pr, ...config } = project.config;
  return {
    format: 2,
    config,
    loop: { ...project.loop, infer: plan?.toInfer && inferStep() },
    input: plan?.toInfer && (questionFor(plan) as unknown as Json),
    layout: project.tracker?.layout,
    stories: { ...plannedStories(project.dir, plan), ...changedStories(runPlan.tasks) },
    epics: plannedEpics(plan),
    stepFiles: hashStepFiles(project.dir, project.loop),
    command: changeCommand(runPlan.tasks) ?? 'storyloop run',
    boardKeys: all.map(({ key }) => key),
    note,
    start,
    checkoutBranch,
  };
}

async function checkBoardReachesWorktrees({ repo, run, start, tracker }: Workspace): Promise<void> {
  const board = tracker?.layout.board;
  if (
    board === undefined ||
    !existsSync(join(run.projectDir, board)) ||
    existsSync(join(artifactCopies(run).tip, board)) ||
    (await fileAt(repo.top, start, repo.prefix + board))
  )
    return;
  throw new UserError({
    file: board,
    message: 'A fresh worktree does not have the board, as when it lies behind a link or in another repository.',
    fix: 'Have git ignore that link or folder and stop tracking it (`git rm --cached`), so that storyloop copies its files.',
  });
}
