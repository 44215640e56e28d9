import type { Engine } from '../attempt/engine.ts';
import type { ControlOptions } from '../controller/controller.ts';
import { undelivered } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import { resolveCommit } from '../git/git.ts';
import { openRepository, updateRefs } from '../git/repository.ts';
import type { RunPaths } from '../journal/paths.ts';
import { runRefs } from '../landing/refs.ts';
import { beginRun, type Creation, prepareRun } from '../launch/create.ts';
import { endQueries } from '../launch/end-queries.ts';
import type { OwnRun } from '../launch/own-runs.ts';
import type { Ready } from '../launch/preflight.ts';
import { reopenRun } from '../launch/reopen.ts';
import { observe } from '../views/moment.ts';
import { viewRun } from '../views/run-view.ts';
import { controlRun, onInterrupt, takeControl } from './control-run.ts';

/** Makes a run of storyloop's own, which is not listed, and controls it to its end. */
export async function controlOwnRun(
  ready: Ready,
  purpose: Pick<Creation, 'query' | 'extra'>,
  checkOutput?: Engine['checkOutput'],
): Promise<{ run: RunPaths; state: RunState }> {
  const unlock = await takeControl(ready.repo);
  const creation: Creation = { ...purpose, interrupt: onInterrupt(), tell: () => {} };
  const verifier = await prepareRun(ready, creation);
  const { workspace } = verifier;
  await beginRun(ready, workspace, creation);
  return { run: workspace.run, state: await controlAndCleanUp({ verifier, checkOutput }, unlock) };
}

/** Resumes such a run after its controller was killed. Its agents kept running, and may have finished since. */
export async function resumeOwnRun(
  { run, state, definition }: OwnRun,
  checkOutput?: Engine['checkOutput'],
): Promise<RunState> {
  const repo = await openRepository(run.projectDir);
  const unlock = await takeControl(repo);
  const { landed, delivered } = runRefs(run.id);
  // Another command may have cleared its refs away.
  if (undelivered(state).length === 0 && !(await resolveCommit(repo.top, landed)))
    await updateRefs(repo, { [landed]: definition.start, [delivered]: definition.start });
  const verifier = await reopenRun(repo, run, definition);
  return controlAndCleanUp({ verifier, checkOutput, request: { type: 'resumed' } }, unlock);
}

async function controlAndCleanUp(
  options: Pick<ControlOptions, 'verifier' | 'checkOutput' | 'request'>,
  unlock: () => void,
): Promise<RunState> {
  const { pool, run } = options.verifier.workspace;
  const state = await controlRun({ ...options, interrupt: onInterrupt() }, { json: true });
  await endQueries(pool, run.projectDir);
  unlock();
  return state;
}

export function whyUnfinished(run: RunPaths, state: RunState): string {
  const view = viewRun(state, observe(run, state, false));
  if (view.state !== 'unfinished') return `${view.reason} ${state.halt?.fix ?? ''}`.trim();
  return view.tasks.find((task) => task.state === 'parked')?.reason ?? view.reason;
}
