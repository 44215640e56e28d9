import { builtOn } from '../core/ahead.ts';
import { isUnderWay } from '../core/readiness.ts';
import type { Merge } from '../core/run-plan.ts';
import type { RunState, Task } from '../core/state.ts';
import { git } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { describeClash } from '../landing/clashes.ts';
import type { Trial } from '../landing/trial.ts';

// What a task's work ran into when it was put on newer code, before its review or at its landing.

const MOST_STORIES_NAMED = 10;

export function filesInConflict({ conflicts, clashes }: Trial): string[] {
  return [...new Set([...conflicts, ...clashes.flatMap(({ path, other }) => [path, other])])];
}

/** `other` names the work that it conflicts with. */
export function describeConflict(trial: Trial, other: string): string {
  const where = `It conflicts with ${other}, in ${filesInConflict(trial).join(', ')}.`;
  return [where, ...trial.clashes.map(describeClash)].join('\n');
}

/**
 * Another task that is resolving a conflict in these files. If both resolved theirs at once, the first to land would
 * put the other in conflict again.
 */
export function rivalIn(state: RunState, task: Task, files: string[]): Task | undefined {
  return [...state.open].find(
    (other) =>
      other !== task &&
      isUnderWay(state, other) &&
      [...other.steps.values()].some(({ merge }) => merge?.files.some((file) => files.includes(file))),
  );
}

/** The files in conflict, the tasks that have changed them between the two bases, and those that it is built on. */
export async function describeMerge(
  { state, repo }: { state: RunState; repo: Repository },
  task: Task,
  { files, from, to }: { files: string[]; from: string; to: string },
): Promise<Merge> {
  const range = [`--max-count=${MOST_STORIES_NAMED}`, to, `^${from}`];
  const commits = (
    await git(repo.top, ['--literal-pathspecs', 'rev-list', ...range, '--', ...files.slice(0, 100)])
  ).split('\n');
  const landed = [...state.tasks.values()].filter(({ commit }) => commit && commits.includes(commit));
  return { files, tasks: [...landed.map(({ plan }) => plan.key), ...builtOn(state, task)] };
}
