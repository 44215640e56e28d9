import { checkModes } from '../attempt/modes.ts';
import { parseAgentFlags, parseBudgetFlags, parseJobs, stepRoutesFirst } from '../config/flags.ts';
import type { ControlOptions } from '../controller/controller.ts';
import type { Request } from '../core/events.ts';
import { isPullOpen } from '../core/pull-request.ts';
import { namedAgents } from '../core/routes.ts';
import type { Settings } from '../core/run-plan.ts';
import { isComplete } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import { reopenIfRewritten } from '../delivery/withdrawals.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository, type Repository, updateRefs } from '../git/repository.ts';
import { type Definition, readDefinition } from '../journal/definition.ts';
import { sendRequest } from '../journal/inbox.ts';
import { type RunPaths, runPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runRefs } from '../landing/refs.ts';
import { checkNewBranch } from '../launch/checkout-checks.ts';
import { detach, receiveHandoff } from '../launch/detach.ts';
import { noteDrift } from '../launch/drift.ts';
import { checkMachine } from '../launch/machine-checks.ts';
import { takeNewCopies } from '../launch/new-copies.ts';
import { dropOutdatedChanges } from '../launch/outdated-changes.ts';
import type { RunFlags } from '../launch/preflight.ts';
import { reopenRun } from '../launch/reopen.ts';
import { checkUndoneNeeds } from '../launch/undone-needs.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { withholdToken } from '../pull/remote.ts';
import { controlRun, onInterrupt, reportDetached, reportEnd, takeControl } from './control-run.ts';
import { runToResume } from './current-runs.ts';
import type { Output } from './output.ts';
import { tell } from './output.ts';
import { stepIdsOf } from './target.ts';

export type ResumeOptions = Pick<RunFlags, 'jobs' | 'agent' | 'budget' | 'branch'> &
  Output & { detach?: boolean; handoff?: string; run?: string };

export default async function resume(options: ResumeOptions): Promise<number> {
  if (options.handoff !== undefined) return resumeDetached(options.handoff);
  return resumeRun(runToResume(process.cwd(), options.run), options);
}

/** `pull` has the settings of a pull request that the run is to get. */
export async function resumeRun(
  run: RunPaths,
  options: ResumeOptions,
  pull?: Pick<Settings, 'branch' | 'pr'>,
): Promise<number> {
  const reading = readJournal(run.journal);
  await dropOutdatedChanges(run, reading);
  const { state } = reading;
  const edited = state.script && (await import('../workflow/edits.ts')).checkBeforeResume(run, state);
  const isOver = isComplete(state) && state.controllerEnded && !edited && !pull && !isPullOpen(state);
  if (isOver && !(await reopenIfRewritten(await openRepository(run.projectDir), state)))
    return reportEnd(run, state, options);
  const definition = readDefinition(run);
  const drift = noteDrift(run);
  if (drift) tell(options)(drift);
  const repo = await openRepository(run.projectDir);
  const settings = { ...readSettings(options, state, definition), ...pull };
  if (definition.loop.pullSteps) await withholdToken(repo.top);
  const request: Request = { type: 'resumed', settings, edited };

  // A running controller can be asked to end a pause, to take new settings, or to read new comments on its pull request.
  // Any other resume goes on to `takeControl`, which refuses to start a second controller.
  const changesSomething =
    state.halt?.kind === 'paused' || ((Object.keys(settings).length > 0 || state.settings.pr) && !settings.branch);
  if (changesSomething && isLocked(run.writerLock) && (await sendRequest(run, request)))
    return reportDetached(run, options);

  const unlock = await takeControl(repo);
  await getReady(repo, run, state, settings, definition);
  for (const notice of await takeNewCopies(repo, run)) tell(options)(notice);
  if (!options.detach)
    return reportEnd(run, await controlExistingRun(repo, run, { request, reading }, options), options);
  unlock();
  await detach(repo, run, request);
  return reportDetached(run, options);
}

async function getReady(
  repo: Repository,
  run: RunPaths,
  state: RunState,
  settings: Partial<Settings>,
  { config, loop }: Definition,
): Promise<void> {
  const routing = { plan: state.plan, settings: { ...state.settings, ...settings } };
  const problems = await checkMachine(config, loop, state.open.size > 0 ? namedAgents(routing) : []);
  problems.push(...checkModes(config, loop, routing), ...(await checkUndoneNeeds(repo, state)));
  if (problems.length > 0) throw new UserError(problems);
  if (settings.branch !== undefined) await openBranch(repo, run, settings.branch, state.pull.pushed?.commit);
}

function readSettings(options: ResumeOptions, state: RunState, { config }: Definition): Partial<Settings> {
  const stepIds = stepIdsOf(state.plan);
  return {
    ...(options.jobs !== undefined && { jobs: parseJobs(options.jobs) }),
    ...(options.agent && {
      flagRoutes: stepRoutesFirst([...parseAgentFlags(options.agent, config, stepIds), ...state.settings.flagRoutes]),
    }),
    ...(options.budget && { budget: parseBudgetFlags(options.budget, state.spent.tokens) }),
    ...(options.branch !== undefined && { branch: options.branch }),
  };
}

/** An existing branch will do here, as when the run's own was renamed: the landed work is put on top of it. */
async function openBranch(repo: Repository, run: RunPaths, name: string, pushed: string | undefined): Promise<void> {
  if (await resolveCommit(repo.top, `refs/heads/${name}`)) return;
  const from =
    (await resolveCommit(repo.top, runRefs(run.id).delivered)) ??
    pushed ??
    (await resolveCommit(repo.top, 'HEAD')) ??
    '';
  const problems = await checkNewBranch(repo, name, from);
  if (problems.length > 0) throw new UserError(problems);
  await updateRefs(repo, { [`refs/heads/${name}`]: from });
}

/** Controls a run that exists. The caller holds the repository's lock. */
export async function controlExistingRun(
  repo: Repository,
  run: RunPaths,
  purpose: Pick<ControlOptions, 'request' | 'reading'>,
  output: Output,
  onStarted?: () => void,
): Promise<RunState> {
  const interrupt = onInterrupt();
  const verifier = await reopenRun(repo, run, readDefinition(run));
  return controlRun({ ...purpose, verifier, interrupt }, output, onStarted);
}

async function resumeDetached(address: string): Promise<number> {
  const { env, projectDir, run: id, request, answer } = await receiveHandoff(address);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(projectDir);
  try {
    const run = runPaths(projectDir, id);
    const repo = await openRepository(projectDir);
    await takeControl(repo);
    return reportEnd(run, await controlExistingRun(repo, run, { request }, {}, () => answer([])), {});
  } catch (error) {
    answer(error instanceof UserError ? error.problems : [{ message: String(error), fix: 'storyloop resume' }]);
    throw error;
  }
}
