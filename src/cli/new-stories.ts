import { type Backlog, readBacklog } from '../backlog/backlog.ts';
import { parseBudgetFlags } from '../config/flags.ts';
import { loadConfig } from '../config/load.ts';
import type { Usage } from '../core/terms.ts';
import { currentBranch, openRepository, type Repository } from '../git/repository.ts';
import { checkCommitted } from '../launch/checkout-checks.ts';
import { readProject } from '../launch/project.ts';
import { type Problem, UserError } from '../problem.ts';
import { findProjectDir, isProjectDir } from '../tracker/find-layout.ts';
import { checkTyped } from '../worktree/typed-secrets.ts';
import { finishCutOffPaperwork } from './paperwork.ts';
import type { QueryFlags } from './query.ts';
import type { RunOptions } from './run.ts';

// What `add` and `sweep` share: both have an agent draft stories, land them, and may go on to run them.

export type DraftOptions = RunOptions & { fresh?: boolean; message?: string };

export async function openBacklog(): Promise<Backlog & { repo: Repository }> {
  const here = findProjectDir(process.cwd());
  const { top } = await openRepository(here);
  const found = await readBacklog(here, await loadConfig(here));
  // Where nothing marks a project yet, it is the whole repository, and not the folder that the user happens to be in.
  const dir = found.stories.length > 0 || isProjectDir(here) ? here : top;
  process.chdir(dir);
  await finishCutOffPaperwork(dir);
  return { ...(await readBacklog(dir, await loadConfig(dir))), repo: await openRepository(dir) };
}

export interface Intent {
  /** The command, which is also the name of its step. */
  step: string;
  /** What will be stored with the run, by what a message is to call it. */
  texts: Record<string, string | undefined>;
  /** Beside the board and the epics, the files that will change. */
  edits: string[];
  willRun: boolean;
}

/** Refuses, before an agent is paid, what would keep its stories from landing or from being run. */
export async function checkBeforeDrafting(
  { dir, repo, tracker: { layout } }: Backlog & { repo: Repository },
  { step, texts, edits, willRun }: Intent,
  options: DraftOptions,
): Promise<void> {
  const problems: Problem[] = [];
  if (willRun) await readProject(dir, { ...flagsForRun(step, options), mayLackBoard: true }, problems);
  problems.push(
    ...(await checkCommitted(repo, dir, [layout.board, ...layout.epicsFiles, ...edits])),
    ...(await checkTyped(repo, (await loadConfig(dir)).copy, { ...texts, '--message': options.message })),
  );
  if ((await currentBranch(repo)) === undefined)
    problems.push({ message: 'HEAD is detached, so there is no branch to commit to.', fix: 'git switch -c NAME' });
  if (problems.length > 0) throw new UserError(problems);
}

/** `--agent` may name the drafting step, or steps of the run that follows. Each is given only its own. */
export function flagsForStep(step: string, { agent, budget, note }: DraftOptions): QueryFlags {
  return { agent: agent?.filter((flag) => (stepNamedBy(flag) ?? step) === step), budget, note };
}

/** `spent` is what the draft has taken of the budget. */
export function flagsForRun(step: string, options: DraftOptions, spent: Usage = { usd: 0, tokens: 0 }): RunOptions {
  const { usd, tokens } = parseBudgetFlags(options.budget ?? []);
  const left = [
    ...(usd ? [`${Math.max(0.01, usd - spent.usd).toFixed(2)}usd`] : []),
    ...(tokens ? [`${Math.max(1, tokens - spent.tokens)}tok`] : []),
  ];
  return {
    ...options,
    agent: options.agent?.filter((flag) => stepNamedBy(flag) !== step),
    budget: [...(options.budget ?? []), ...left],
  };
}

function stepNamedBy(flag: string): string | undefined {
  return /^([^=:]*)=/.exec(flag)?.[1];
}
