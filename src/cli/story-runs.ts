import { loadConfig } from '../config/load.ts';
import type { RunState } from '../core/state.ts';
import { currentRuns, findRun, findRunsHome, listRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { matchStories } from '../plan/find-story.ts';
import { collecting, UserError, unlessDamaged } from '../problem.ts';
import { shellWord } from '../text/plain.ts';
import { findLayout, findProjectDir } from '../tracker/find-layout.ts';
import { openTracker } from '../tracker/registry.ts';
import type { Story } from '../tracker/tracker.ts';
import { findTarget, type Target } from './target.ts';

export interface Found {
  run: RunPaths;
  state: RunState;
  target: Target;
}

/**
 * Where to look for what a word names: in the run that was asked for, or else in the latest that has worked on it or
 * is going to. The error is the latest run's, since that is the one that people have in mind.
 */
export async function findInRuns(word: string, id?: string): Promise<Found> {
  const cwd = process.cwd();
  const search = (run: RunPaths): Found => {
    const { state } = readJournal(run.journal);
    return { run, state, target: findTarget(state, word) };
  };
  if (id !== undefined) return search(findRun(cwd, id));

  // A run may be resumed after the undo or the rework that followed it, so its number does not say when it was at work.
  const [latest] = currentRuns(cwd)
    .flatMap((run) => unlessDamaged(() => search(run)) ?? [])
    .filter(hasWork)
    .sort((a, b) => lastWorkAt(b) - lastWorkAt(a));
  if (latest) return latest;

  let listedOnly: Found | undefined;
  for (const run of listRuns(findRunsHome(cwd)).reverse()) {
    const found = unlessDamaged(() => search(run));
    if (found && hasWork(found)) return found;
    listedOnly ??= found;
  }
  if (listedOnly) return listedOnly;
  const story = await findOnBoard(word);
  if (story) throw neverRun(story);
  return search(findRun(cwd));
}

function lastWorkAt({ state, target }: Found): number {
  return state.attempts.get(state.tasks.get(target.task)?.attempts.at(-1) ?? 0)?.startedAt ?? state.at;
}

function hasWork({ state, target }: Found): boolean {
  const task = state.tasks.get(target.task);
  return task !== undefined && (task.attempts.length > 0 || (state.open.has(task) && !state.controllerEnded));
}

/** Undefined if the project has no board that can be read. */
export async function findOnBoard(word: string): Promise<Story | undefined> {
  const dir = findProjectDir(process.cwd());
  const config = await collecting([], () => loadConfig(dir));
  const sprint = config && unlessDamaged(() => openTracker(findLayout(dir, config)).read(dir));
  const [story, other] = matchStories(sprint?.stories ?? [], word);
  return other ? undefined : story;
}

function neverRun({ key, status }: Story): UserError {
  return new UserError({
    message: `${key} is "${status}" on the board, and is in none of the stored runs.`,
    fix: status === 'done' ? `git log --grep=${shellWord(key)}` : `storyloop run ${shellWord(key)}`,
  });
}
