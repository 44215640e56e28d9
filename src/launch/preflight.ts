import { checkModes } from '../attempt/modes.ts';
import { parseBudgetFlags } from '../config/flags.ts';
import { namedAgents } from '../core/routes.ts';
import type { RunPlan } from '../core/run-plan.ts';
import { undelivered } from '../core/standing.ts';
import { currentBranch, headCommit, openRepository, type Repository } from '../git/repository.ts';
import type { Paperwork } from '../journal/definition.ts';
import { withPullSteps } from '../loop/load.ts';
import type { Loop } from '../loop/loop.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { collecting, type Problem, UserError } from '../problem.ts';
import { withholdToken } from '../pull/remote.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { checkTyped } from '../worktree/typed-secrets.ts';
import { checkCanCommit, checkNewBranch, checkUncommitted } from './checkout-checks.ts';
import { checkEarlierPulls } from './earlier-pulls.ts';
import {
  checkDeliveredAroundUndo,
  checkOrphans,
  type EarlierRun,
  type EarlierRuns,
  findEarlierRuns,
  owingRun,
} from './earlier-runs.ts';
import { inferenceFile, withInference } from './inference.ts';
import { checkInnerRepositories } from './inner-repositories.ts';
import { checkLandedElsewhere } from './landed-elsewhere.ts';
import { checkMachine } from './machine-checks.ts';
import { type LoopFlags, type Project, readProject } from './project.ts';
import type { PlannedPull } from './pull-request.ts';
import { planPullOfRun } from './pull-request.ts';
import { draftRunPlan } from './run-plan.ts';

export interface RunFlags extends LoopFlags {
  budget?: string[];
  branch?: string;
  /** Undefined leaves it to the config. */
  pr?: boolean;
  base?: string;
  note?: string;
  /** Build stories that another branch has already. */
  redo?: boolean;
  /** A script's, as JSON. */
  args?: string;
  /** That of a loop which is to be drafted. */
  goal?: string;
  /** The commit to work on in place of HEAD, for a query in a repository that has none yet. */
  start?: string;
}

/** All that a new run needs, checked. Nothing has been written yet. */
export interface Ready {
  project: Project;
  /** Undefined for a loop that needs no board. */
  plan: Plan | undefined;
  runPlan: Omit<RunPlan, 'id'>;
  agents: string[];
  repo: Repository;
  start: string;
  checkoutBranch: string | undefined;
  earlierRuns: EarlierRuns;
  owing: EarlierRun | undefined;
  note: string;
  pull?: PlannedPull;
  /** Planning files that its first task lands. */
  paperwork?: Paperwork;
}

/** Throws one UserError with every problem. `own` is a loop of storyloop's, run in place of the project's. */
export async function preflight(cwd: string, selection: string[], flags: RunFlags, own?: Loop): Promise<Ready> {
  const problems: Problem[] = [];
  const gitProblems: Problem[] = [];
  const project = await readProject(cwd, flags, problems, own);
  const repo = await collecting(gitProblems, () => openRepository(project.dir));
  const wantsPull = !own && (flags.pr ?? project.config.pr.always);
  if (repo && (flags.pr ?? project.config.pr.always)) await withholdToken(repo.top);
  if (flags.base !== undefined && !wantsPull)
    problems.push({ message: '--base names the base of a pull request, and this run has none.', fix: 'Add --pr.' });
  if (wantsPull)
    project.loop = (await collecting(problems, () => withPullSteps(project.dir, project.loop))) ?? project.loop;
  const [start, checkoutBranch, earlierRuns, commitProblems = []] = await Promise.all([
    flags.start ?? (repo && collecting(gitProblems, () => headCommit(repo))),
    repo && currentBranch(repo),
    repo && collecting(gitProblems, () => findEarlierRuns(repo, project.dir)),
    repo && checkCanCommit(repo),
  ]);
  const branch = flags.branch ?? checkoutBranch;
  const owedHere =
    own || !earlierRuns ? undefined : owingRun(earlierRuns, ({ settings }) => settings.branch === branch);
  const plan = await collecting(problems, () => planFor(project, selection, owedHere));
  const selects = (key: string): boolean => plan?.stories.some((story) => story.key === key) ?? false;
  const owing =
    owedHere ??
    (earlierRuns && owingRun(earlierRuns, (state) => undelivered(state).some((task) => selects(task.plan.key))));

  const runPlan = withInference(draftRunPlan(project, plan), project, plan);
  const budget = await collecting(problems, () => parseBudgetFlags(flags.budget ?? []));
  if (selection.length > 0)
    runPlan.selection = selection.flatMap((word) => word.split(',')).filter((word) => word.trim());
  runPlan.settings = { ...runPlan.settings, budget: { ...runPlan.settings.budget, ...budget }, branch };
  const pull =
    wantsPull && repo && start
      ? await collecting(problems, () =>
          planPullOfRun(repo, project.config.pr, flags, { runPlan, checkoutBranch, start }),
        )
      : undefined;
  const named = namedAgents({ plan: runPlan, settings: runPlan.settings });
  // With no tasks to route, the agents that the user is likely to need are still worth checking.
  const agents = problems.length > 0 && named.length === 0 ? likelyAgents(project) : named;
  const isTakenOver = (key: string): boolean =>
    earlierRuns?.runs.some(({ state }) => state.tasks.get(key)?.attempts.length) ?? false;
  const typed = { '--note': flags.note, '--args': flags.args, 'The goal': flags.goal };
  const more = await Promise.all([
    checkMachine(project.config, project.loop, project.configIsSound ? agents : []),
    repo && earlierRuns && !own ? checkOrphans(repo, earlierRuns) : [],
    earlierRuns && !own ? checkDeliveredAroundUndo(earlierRuns, branch, false) : [],
    repo && start && !own ? checkInnerRepositories(repo, project.tracker) : [],
    repo && start && plan ? checkUncommitted(repo, project, plan, isTakenOver) : [],
    repo && start && plan && project.tracker && !flags.redo
      ? checkBuiltAlready(repo, project.dir, project.tracker, plan, start)
      : [],
    repo && start && flags.branch !== undefined && flags.branch !== owing?.state.settings.branch
      ? checkNewBranch(repo, flags.branch, start)
      : [],
    repo && collecting(problems, () => checkTyped(repo, project.config.copy, typed)),
  ]);
  problems.push(...gitProblems, ...commitProblems, ...more.flatMap((found) => found ?? []));
  problems.push(...checkModes(project.config, project.loop, { plan: runPlan, settings: runPlan.settings }));
  if (problems.length > 0 || !repo || !start || !earlierRuns) throw new UserError(problems);
  return {
    project,
    plan,
    runPlan,
    agents,
    repo,
    start,
    checkoutBranch,
    earlierRuns,
    owing,
    pull,
    note: flags.note ?? '',
  };
}

async function planFor(
  project: Project,
  selection: string[],
  owing: EarlierRun | undefined,
): Promise<Plan | undefined> {
  const { dir, tracker, loop } = project;
  if (tracker) {
    // With no selection they stay open, so that the run delivers them and does not move on to the next epic unasked.
    const landed = owing && selection.length > 0 ? undelivered(owing.state).map((task) => task.plan.key) : [];
    return makePlan(dir, tracker, selection, { inferred: inferenceFile(project), finished: new Set(landed) });
  }
  if (selection.length === 0 || loop.steps.length === 0 || loop.steps.some(({ scope }) => scope !== 'run'))
    return undefined;
  throw new UserError({
    message: `The loop ${loop.name} has no story steps, so it takes no selection.`,
    fix: `Leave out "${selection.join(' ')}".`,
  });
}

function likelyAgents({ config, flagRoutes, defaultAgent }: Project): string[] {
  const routes = [...flagRoutes, ...config.routes];
  const coversAll = routes.some(
    ({ use, ...conditions }) => use && Object.values(conditions).every((value) => value === undefined),
  );
  return [
    ...new Set([...routes.flatMap(({ use }) => use.map(({ name }) => name)), ...(coversAll ? [] : [defaultAgent])]),
  ];
}

/** A pull request has a branch too, and knows better what has become of it. */
async function checkBuiltAlready(
  repo: Repository,
  dir: string,
  tracker: Tracker,
  plan: Plan,
  start: string,
): Promise<Problem[]> {
  const inPulls = await checkEarlierPulls(dir, plan, start);
  return inPulls.length > 0 ? inPulls : checkLandedElsewhere(repo, tracker, plan, start);
}
