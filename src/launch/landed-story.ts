import type { RunState } from '../core/state.ts';
import { branchesWith, landedElsewhere } from '../delivery/landings.ts';
import { headCommit, openRepository, type Repository } from '../git/repository.ts';
import { currentRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { isLocked } from '../lock.ts';
import { findStory } from '../plan/find-story.ts';
import { isFinished } from '../plan/runnable.ts';
import { type Problem, UserError } from '../problem.ts';
import { shellWord } from '../text/plain.ts';
import type { Story, Tracker } from '../tracker/tracker.ts';
import { type Project, readProject } from './project.ts';

/** A story that a person wants to change or take back, and where it is. */
export interface LandedStory {
  project: Project;
  tracker: Tracker;
  repo: Repository;
  story: Story;
  /** The run that a controller is at work on. */
  going: { run: RunPaths; state: RunState } | undefined;
}

/** Throws unless the word names a story that is done on the user's board, or that the run which is going has landed. */
export async function findLandedStory(cwd: string, word: string): Promise<LandedStory> {
  const problems: Problem[] = [];
  const project = await readProject(cwd, {}, problems);
  const { tracker, dir } = project;
  if (problems.length > 0 || !tracker) throw new UserError(problems);
  const story = findStory(tracker.read(dir).stories, word);
  const repo = await openRepository(dir);
  const runs = currentRuns(dir).map((run) => ({ run, state: readJournal(run.journal).state }));
  const going = runs.find(({ run, state }) => isLocked(run.writerLock) && !state.controllerEnded);
  const inGoingRun = going?.state.tasks.get(story.key);
  if (inGoingRun?.commit || (isFinished(story) && (!inGoingRun || inGoingRun.end)))
    return { project, tracker, repo, story, going };
  throw new UserError(
    await whyNotLanded(
      repo,
      story,
      runs.map(({ state }) => state),
    ),
  );
}

async function whyNotLanded(repo: Repository, { key, status }: Story, runs: RunState[]): Promise<Problem> {
  const elsewhere = (await landedElsewhere(repo, await headCommit(repo))).get(key);
  const [branch] = elsewhere ? await branchesWith(repo, elsewhere.commit) : [];
  if (branch)
    return {
      message: `${key} has landed on ${branch}, and not on this branch.`,
      fix: `git switch ${shellWord(branch)}`,
    };
  const task = runs.map((state) => state.tasks.get(key)).find(Boolean);
  if (task?.commit && !task.delivered)
    return { message: `${key} has landed, but has not reached your branch yet.`, fix: 'storyloop resume' };
  const fix =
    task && !task.end
      ? `To guide its work: storyloop answer ${shellWord(key)} "…"`
      : `To build it: storyloop run ${shellWord(key)}`;
  return { message: `${key} has not landed: it is "${status}" on the board.`, fix };
}
