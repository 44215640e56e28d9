import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { parseBudgetFlags } from '../config/flags.ts';
import { runCapReached } from '../core/budget.ts';
import { agentsAtWeeklyBudget } from '../core/weekly.ts';
import { programPath } from '../installation.ts';
import type { RunPaths } from '../journal/paths.ts';
import { findRun } from '../journal/paths.ts';
import { runNumber } from '../journal/run-number.ts';
import { isLocked } from '../lock.ts';
import { UserError } from '../problem.ts';
import { plain } from '../text/plain.ts';
import { formatCap } from '../views/format.ts';
import type { CurrentRun } from './feed.ts';

// Actions that may need a controller are done by running the CLI, so that the controller outlives the page's server.

/** A controller still holds the run's lock for a moment after it has journaled its end. A resume waits this long for it. */
const LETS_GO_WITHIN_MS = 10_000;

const stopping = new Set<string>();

/** A stop may start a controller of its own, and the journal does not tell that it is about to. */
export function isStopping({ id }: RunPaths): boolean {
  return stopping.has(id);
}

export async function stop(run: RunPaths): Promise<string> {
  const current = findRun(run.projectDir).id;
  if (current !== run.id)
    throw new UserError({ message: `A stop would reach run ${current}, not this one.`, fix: 'Resume this one first.' });
  stopping.add(run.id);
  await command(run, 'stop').finally(() => stopping.delete(run.id));
  return 'The run has stopped, and its work is kept.';
}

export async function resume(current: CurrentRun, budget: string | undefined): Promise<string> {
  const { paths, state } = current;
  if (budget !== undefined) checkBudget(current, budget);
  const until = performance.now() + LETS_GO_WITHIN_MS;
  while (state.controllerEnded && isLocked(paths.writerLock) && performance.now() < until) await sleep(25);
  await command(paths, 'resume', '--detach', `--run=${paths.id}`, ...(budget ? [`--budget=${budget}`] : []));
  return 'The run goes on.';
}

export async function rework(run: RunPaths, story: string, wish: string): Promise<string> {
  const started = JSON.parse(await command(run, 'rework', '--detach', '--', story, wish));
  return `The rework of ${story} ${started.joined ? 'has joined' : 'has started, as'} run ${runNumber(started.run)}.`;
}

export async function undo(run: RunPaths, story: string, dependents?: 'with-dependents' | 'alone'): Promise<string> {
  const started = JSON.parse(
    await command(run, 'undo', '--detach', ...(dependents ? [`--${dependents}`] : []), '--', story),
  );
  return `The undo of ${story} has started, as run ${runNumber(started.run)}.`;
}

/** With a budget that is used up already, the run would halt again before anyone saw it go. */
function checkBudget({ state, moment, snapshot }: CurrentRun, typed: string): void {
  const fix = `Give one such as ${snapshot.run.suggestedBudget ?? '20usd'}.`;
  if (typed === '') throw new UserError({ message: 'The run needs a new budget to go on.', fix });
  const budget = { ...state.settings.budget, ...parseBudgetFlags([typed], state.spent.tokens) };
  const raised = { ...state, settings: { ...state.settings, budget } };
  const cap = runCapReached(raised, moment);
  const isWeekUsed =
    snapshot.tasks.some(({ cause }) => cause === 'weekly budget') && agentsAtWeeklyBudget(raised, moment).length > 0;
  if (!cap && !isWeekUsed) return;
  const amount = cap ? formatCap(cap, budget[cap] ?? 0) : `${budget.weekly}% of the week`;
  throw new UserError({ message: `A budget of ${amount} is used up already. It counts from the run's start.`, fix });
}

async function command({ projectDir }: RunPaths, name: string, ...args: string[]): Promise<string> {
  const argv = [programPath('storyloop'), name, '--json', ...args];
  const { exitCode, stdout, stderr } = await execa(process.execPath, argv, {
    cwd: projectDir,
    stdin: 'ignore',
    detached: true,
    reject: false,
  });
  if (exitCode === 0) return stdout;
  if (exitCode === 2) throw new UserError(JSON.parse(stdout).problems);
  throw new UserError({ message: plain(stderr) || `storyloop ${name} did not finish.`, fix: 'storyloop status' });
}
