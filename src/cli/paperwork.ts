import type { Backlog } from '../backlog/backlog.ts';
import { MESSAGE_REMEDY } from '../controller/landing/setbacks.ts';
import { exitCodeOf, isComplete } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import { ensureFirstCommit } from '../git/first-commit.ts';
import { openRepository } from '../git/repository.ts';
import type { RunPaths } from '../journal/paths.ts';
import { findOwnRuns } from '../launch/own-runs.ts';
import { addPaperwork, type PlanningEdit } from '../launch/paperwork.ts';
import { preflight } from '../launch/preflight.ts';
import { loadFrame } from '../loop/engine-steps.ts';
import { UserError } from '../problem.ts';
import { openTracker } from '../tracker/registry.ts';
import { controlOwnRun, resumeOwnRun, whyUnfinished } from './own-run.ts';
import type { QueryFlags } from './query.ts';

const NAME = 'paperwork';

/**
 * Lands and delivers planning files as a run of one task. It is not listed, so that a parked run stays the one that
 * `answer` and `resume` mean. The commit is undefined where git ignores all the files.
 */
export async function landPaperwork(
  { dir, tracker: { layout } }: Backlog,
  edit: PlanningEdit,
  flags: QueryFlags,
): Promise<{ commit: string | undefined } | { code: number }> {
  await ensureFirstCommit(await openRepository(dir));
  const ready = await preflight(dir, [], flags, { name: NAME, steps: [], frame: loadFrame(), skills: {} });
  // A new epics file must count as the sprint's own, to be carried if git ignores it.
  const written = [...edit.files.keys()].filter((path) => path !== layout.board && path !== layout.deferredFile);
  ready.project.tracker = openTracker({ ...layout, epicsFiles: [...new Set([...layout.epicsFiles, ...written])] });
  addPaperwork(ready, { key: 'plan', title: edit.message.split('\n')[0] ?? '' }, edit);

  const { run, state } = await controlOwnRun(ready, { query: NAME });
  if (isComplete(state)) return { commit: state.tasks.get('plan')?.commit };
  if (exitCodeOf(state) === 130) return { code: 130 };
  throw notLanded(run, state);
}

function notLanded(run: RunPaths, state: RunState): UserError {
  const again = "the same command again. The agent's answer is kept, and is not paid for twice.";
  const block = state.deliveryBlock;
  // The usual remedy names `storyloop answer`, which reaches only a listed run.
  const reason = block?.reason ?? whyUnfinished(run, state).replace(MESSAGE_REMEDY, '');
  const wantsMessage = [...state.tasks.values()].some(({ steps }) =>
    [...steps.values()].some((step) => step.status === 'parked' && step.wants?.kind === 'commit message'),
  );
  const first = wantsMessage
    ? "Give a message that it accepts with --message 'TEXT', in"
    : `${block?.fix ?? 'Put that right.'} Then give`;
  return new UserError({ message: `Nothing was committed. ${reason}`, fix: `${first} ${again}` });
}

/** A command that was killed may have left its commit half delivered. That is settled before the files are read again. */
export async function finishCutOffPaperwork(dir: string): Promise<void> {
  const [latest] = findOwnRuns(dir, NAME, 1);
  if (latest && !latest.state.controllerEnded) await resumeOwnRun(latest);
}
