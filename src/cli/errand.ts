import type { Engine } from '../attempt/engine.ts';
import { lockRepository } from '../controller/locks.ts';
import { exitCodeOf } from '../core/standing.ts';
import type { Json } from '../core/terms.ts';
import { updateRefs } from '../git/repository.ts';
import { runRefs } from '../landing/refs.ts';
import { beginRun, type Creation, prepareRun } from '../launch/create.ts';
import { preflight, type RunFlags } from '../launch/preflight.ts';
import { withLandings } from '../loop/landings.ts';
import { loadFrame } from '../loop/load.ts';
import type { Loop, Step } from '../loop/loop.ts';
import { plain } from '../text/plain.ts';
import { formatDollars } from '../views/format.ts';
import { observe, viewRun } from '../views/run-view.ts';
import { release } from '../workspace/lease.ts';
import type { Leased } from '../workspace/worktree.ts';
import { conduct, onInterrupt } from './conduct.ts';
import { printAside } from './report.ts';

export interface Errand {
  /** A read-only step of run scope, with an `output`. */
  step: Step;
  input: Json;
  checkOutput: Engine['checkOutput'];
  /** It reads the sprint's files, so those that git ignores must come along. */
  readsSprint?: boolean;
}

/** Has an agent answer one question of storyloop's own, as a run of one step. Returns the answer, or else an exit code. */
export async function runErrand(
  { step, input, checkOutput, readsSprint }: Errand,
  flags: Pick<RunFlags, 'agent' | 'budget'>,
): Promise<{ output: Json } | { code: number }> {
  const loop: Loop = { name: step.id, steps: withLandings([step], step.id, () => {}), frame: loadFrame(), skills: {} };
  const ready = await preflight(process.cwd(), [], { agent: flags.agent, budget: flags.budget }, loop);
  if (readsSprint) ready.project.tracker = ready.project.board;
  const unlock = await lockRepository(ready.repo);
  const creation: Creation = { errand: step.id, extra: { input }, interrupt: onInterrupt(), tell: () => {} };
  const { workspace } = await prepareRun(ready, creation);
  await beginRun(ready, workspace, creation);
  const state = await conduct({ workspace, checkOutput, interrupt: creation.interrupt }, { json: true });

  // It has changed nothing, so there is nothing to keep for a retry.
  const { run, pool, repo } = workspace;
  for (const worktree of pool.worktrees)
    if (worktree.record.lease?.run === run.id) await release(workspace, worktree as Leased);
  await updateRefs(repo, { [runRefs(run.id).landed]: undefined, [runRefs(run.id).delivered]: undefined });
  unlock();
  const view = viewRun(state, observe(run, state, false));
  const output = [...state.tasks.values()][0]?.steps.get(step.id)?.output;
  const cost = view.usage.usd > 0 ? ` It cost ${formatDollars(view.usage)}.` : '';
  if (output !== undefined) {
    printAside(`The agent has answered.${cost}\n`);
    return { output };
  }
  const reason = state.halt ? `${state.halt.reason} ${state.halt.fix ?? ''}` : view.tasks[0]?.reason;
  printAside(
    plain(
      `The agent gave no valid answer, so nothing was written.${cost}\n${reason}\nIts attempts are in ${run.attempts}`,
    ),
  );
  return { code: exitCodeOf(state) };
}
