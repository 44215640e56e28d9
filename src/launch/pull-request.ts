import type { Config } from '../config/config.ts';
import type { PullSettings } from '../core/pull-terms.ts';
import type { RunPlan } from '../core/run-plan.ts';
import { type Connection, gitOverNetwork } from '../forge/git/network.ts';
import { checkPush } from '../forge/git/push.ts';
import type { Failure } from '../forge/result.ts';
import { resolveCommit, tryGit } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { type Problem, UserError } from '../problem.ts';
import { openRemote } from '../pull/remote.ts';
import { titleOf } from '../pull/text.ts';
import { count } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';

interface WantedPull {
  /** The head. */
  branch: string;
  base: string | undefined;
  /** The user's own branch, which is the base if the remote has it and no other is named. */
  checkoutBranch: string | undefined;
  /** The commit that the run began on. */
  start: string;
}

export interface PlannedPull {
  settings: PullSettings;
  /** Where it goes, in a sentence. */
  description: string;
  /** Why the token and the right to push could not be checked. A run goes on all the same. */
  unreachable?: Problem;
  notices: Problem[];
}

/** The name ends with the time, which keeps it apart from other people's branches without asking the remote. */
export function branchFor({ title, tasks }: Pick<RunPlan, 'title' | 'tasks'>): string {
  const words =
    titleOf({ title, tasks })
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const time = new Date().toISOString().replace(/\D/g, '').slice(4, 14);
  return ['storyloop', ...words.slice(0, 6).map((word) => [...word].slice(0, 12).join('')), time].join('-');
}

/** Checks the remote, the token and the right to push. It changes nothing, and throws a UserError for what would fail. */
export async function planPull(repo: Repository, config: Config['pr'], wanted: WantedPull): Promise<PlannedPull> {
  const { branch, start } = wanted;
  const { site, connection, forge } = await openRemote(repo.top, undefined, { secrets: [], roots: [] });
  const access = await forge?.checkAccess();
  const failure = access && access.kind !== 'ok' ? access : await checkPush(connection, branch);
  if (failure?.kind === 'refused') throw new UserError({ message: failure.message, fix: failure.fix });
  const target = access?.kind === 'ok' ? access.value : undefined;
  const remote = target?.baseRemote ?? ((site.kind === 'github' && site.upstream?.remote) || connection.remote);
  const named = wanted.base ?? config.base;
  const { has, main } = await lookUp({ ...connection, remote }, named ?? wanted.checkoutBranch ?? 'HEAD', !failure);
  const base = chooseBase({ ...wanted, base: named }, remote, { has, main: target?.defaultBranch ?? main });
  const { rounds, timeoutMs, graceMs } = config;
  return {
    settings: { remote: connection.remote, base, rounds, timeoutMs, graceMs },
    description: forge
      ? `${branch} will be pushed to ${target?.head ?? connection.remote}, for a pull request into ${base}`
      : `${branch} will be pushed to ${connection.remote}. That is not known to be GitHub, so the pull request is yours to open`,
    unreachable: failure && unreachable(failure),
    notices: await noteOwnCommits(repo, start, `${remote}/${base}`),
  };
}

function unreachable({ message }: Failure): Problem {
  return { message, fix: 'Check the network. Until it is back the stories go on, and the pull request waits.' };
}

/** The remote's default branch, and whether it has this one. With the network down, that is as of the last fetch. */
async function lookUp(
  connection: Connection,
  branch: string,
  isOnline: boolean,
): Promise<{ has: boolean; main?: string }> {
  const { cwd, remote } = connection;
  const ref = `refs/heads/${branch}`;
  const args = ['ls-remote', '--symref', '--', remote, 'HEAD', ref];
  const listed = isOnline ? await gitOverNetwork(connection, args) : undefined;
  if (listed?.ok) {
    const has = listed.output.split('\n').some((line) => line.endsWith(`\t${ref}`));
    return { has, main: /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listed.output)?.[1] };
  }
  const tracked = `refs/remotes/${remote}/`;
  const { out } = await tryGit(cwd, ['symbolic-ref', '-q', `${tracked}HEAD`]);
  return {
    has: (await resolveCommit(cwd, tracked + branch)) !== undefined,
    main: out.slice(tracked.length) || undefined,
  };
}

function chooseBase(
  { branch, base, checkoutBranch }: WantedPull,
  remote: string,
  { has, main }: { has: boolean; main?: string },
): string {
  const chosen = base ?? (has && checkoutBranch !== branch ? checkoutBranch : main);
  if (branch === chosen || branch === main) {
    throw new UserError({
      message: `A pull request needs a branch of its own, and storyloop never pushes to ${branch}.`,
      fix: 'Leave out --branch, or name a new one.',
    });
  }
  if (chosen !== undefined && (base === undefined || has)) return chosen;
  throw new UserError({
    message:
      base === undefined
        ? `It is not known which branch of ${remote} the pull request should go into.`
        : `${remote} has no branch ${base} for the pull request to go into.`,
    fix: `Name one with --base, or push yours first: git push ${shellWord(remote)} ${shellWord(base ?? checkoutBranch ?? 'HEAD')}`,
  });
}

/** Warns of the user's own commits that the base lacks. The run's work is built on them, so they are pushed with it. */
async function noteOwnCommits({ top }: Repository, start: string, base: string): Promise<Problem[]> {
  const { out } = await tryGit(top, ['rev-list', '--count', start, `^refs/remotes/${base}`, '--']);
  if (!Number(out)) return [];
  return [
    { message: `The pull request will also have ${count(Number(out), 'earlier commit')} that ${base} lacks.`, fix: '' },
  ];
}

/** What to tell a person before anything is pushed. */
export function pullNotices({ description, unreachable, notices }: PlannedPull): Problem[] {
  return [{ message: `${description}.`, fix: '' }, ...(unreachable ? [unreachable] : []), ...notices];
}

/** Plans the pull request of a new run, and points the run's settings at it. */
export async function planPullOfRun(
  repo: Repository,
  config: Config['pr'],
  flags: { branch?: string; base?: string },
  { runPlan, ...checkout }: Pick<WantedPull, 'checkoutBranch' | 'start'> & { runPlan: Omit<RunPlan, 'id'> },
): Promise<PlannedPull> {
  const branch = flags.branch ?? branchFor(runPlan);
  const pull = await planPull(repo, config, { ...checkout, branch, base: flags.base });
  runPlan.settings = { ...runPlan.settings, branch, pr: pull.settings };
  return pull;
}
