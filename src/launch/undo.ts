import { storyOfLanding, undoKey } from '../core/changes.ts';
import { dependentsIn, reachable } from '../core/graph.ts';
import type { StepRule, TaskPlan } from '../core/run-plan.ts';
import { type Landed, listLandings } from '../delivery/landings.ts';
import { listRuns } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { loadUndoLoop } from '../loop/load.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { isFinished } from '../plan/runnable.ts';
import { UserError, unlessDamaged } from '../problem.ts';
import { shellWord } from '../text/plain.ts';
import { withChanges } from './change-run.ts';
import { checkDeliveredAroundUndo } from './earlier-runs.ts';
import { findLandedStory } from './landed-story.ts';
import { preflight, type Ready, type RunFlags } from './preflight.ts';

export interface UndoFlags extends Pick<RunFlags, 'agent' | 'budget' | 'note'> {
  withDependents?: boolean;
  /** The landed stories that need it stay. */
  alone?: boolean;
}

/** A run that takes back the story, after any dependents, with a commit for each. */
export async function prepareUndo(cwd: string, word: string, flags: UndoFlags): Promise<Ready> {
  if (flags.withDependents && flags.alone)
    throw new UserError({ message: '--with-dependents and --alone contradict each other.', fix: 'Give one of them.' });
  const { project, tracker, repo, story, going } = await findLandedStory(cwd, word);
  if (going) {
    throw new UserError({
      message: `Run ${going.run.id} is going, and its stories may be building on ${story.key}.`,
      fix: 'Let it end with `storyloop wait`, or halt it with `storyloop pause`, and then undo.',
    });
  }
  const [plan, landings] = await Promise.all([makePlan(project.dir, tracker, ['all']), listLandings(repo, ['HEAD'])]);
  const done = plan.stories.filter(isFinished);
  const target = done.find(({ key }) => key === story.key) as PlannedStory;
  commitsOf(target.key, landings);
  const dependents = flags.alone ? [] : dependentsOf(target, done, landings, project.dir);
  if (dependents.length > 0 && !flags.withDependents) throw isNeeded(target, dependents);

  const ready = await preflight(cwd, [], flags, loadUndoLoop(project.dir));
  const owed = checkDeliveredAroundUndo(ready.earlierRuns, ready.checkoutBranch, true);
  if (owed.length > 0) throw new UserError(owed);
  ready.project.tracker = tracker;
  const [flow = '', rules = []] = Object.entries(ready.runPlan.flows)[0] ?? [];
  const place = ({ key }: PlannedStory): number => firstLanding(key, landings);
  const stories = [...dependents.sort((a, b) => place(a) - place(b)), target];
  const tasks = stories.map((each, index): TaskPlan => {
    const { key, number, title, epic } = each;
    return {
      ...{ key: undoKey(key), kind: 'run', title: `${title} (undo)`, flow, number, epic },
      needs: stories.slice(Math.max(0, index - 1), index).map((before) => undoKey(before.key)),
      passed: reviewsIn(rules),
      change: { kind: 'undo', story: key, title, commits: commitsOf(key, landings) },
    };
  });
  const title = `Undo of ${target.number ?? target.key}: ${target.title}${dependents.length > 0 ? ', with the stories that need it' : ''}`;
  return withChanges(
    ready,
    { title, tasks },
    stories.map(({ key }) => key),
  );
}

/** A plain revert adds no new code, so its reviews start as passed. They run only if an agent then changes something. */
function reviewsIn(rules: StepRule[]): TaskPlan['passed'] {
  return Object.fromEntries(rules.filter(({ vouches }) => vouches).map(({ id }) => [id, {}]));
}

/** Those of a story and of its reworks since it was last undone, newest first. */
function landingsOf(story: string, landings: Landed[]): Landed[] {
  const undone = landings.findIndex(({ key }) => key === undoKey(story));
  return landings.slice(0, undone < 0 ? undefined : undone).filter(({ key }) => storyOfLanding(key) === story);
}

/** Its place among the landings, which are newest first; -1 if storyloop did not land it. */
function firstLanding(story: string, landings: Landed[]): number {
  return landings.indexOf(landingsOf(story, landings).at(-1) as Landed);
}

function commitsOf(story: string, landings: Landed[]): string[] {
  const own = landingsOf(story, landings);
  const commits = [...new Set(own.map(({ commit }) => commit))];
  const other = landings.find(({ key, commit }) => commits.includes(commit) && storyOfLanding(key) !== story);
  if (!other && own.some(({ key }) => key === story)) return commits;
  throw new UserError({
    message: other
      ? `${story} was squashed into ${other.commit.slice(0, 7)} together with ${other.key}, so its own changes cannot be told apart.`
      : `${story} is done, but no commit on this branch has its Storyloop-Id trailer, so its changes are not known.`,
    fix: `Take it out yourself and set it to backlog, or have an agent do so: storyloop rework ${shellWord(story)} "remove …"`,
  });
}

/** The finished stories that need this one, directly or through others. */
function dependentsOf(target: PlannedStory, done: PlannedStory[], landings: Landed[], dir: string): PlannedStory[] {
  const landedAt = firstLanding(target.key, landings);
  const ownRun = listRuns(dir).find(({ id }) => id === landings[landedAt]?.run);
  const tasks = ownRun && unlessDamaged(() => readJournal(ownRun.journal).state.tasks);
  const needsOf = ({ key, needs, source }: PlannedStory): string[] => {
    if (source.kind !== 'order') return needs;
    // The story declares no needs. If one run built both, that run's needs are used. Otherwise the board's order
    // counts, but only for a story that landed after the target.
    const task = tasks?.get(key);
    const place = firstLanding(key, landings);
    return task?.commit ? task.needs : place >= 0 && place < landedAt ? needs : [];
  };
  const dependents = dependentsIn(done.map((story) => [story.key, needsOf(story)]));
  const found = reachable(target.key, (key) => dependents.get(key) ?? []);
  return done.filter((story) => found.has(story.key) && story !== target);
}

function isNeeded({ key }: PlannedStory, dependents: PlannedStory[]): UserError {
  const undo = `storyloop undo ${shellWord(key)}`;
  const isGuess = dependents.some(({ source }) => source.kind === 'order');
  return new UserError({
    message: `These landed stories need ${key}: ${dependents.map((story) => story.key).join(', ')}.${isGuess ? ' For a story that declares no needs, that is a guess from the order of the board.' : ''}`,
    fix: `Take them back too: ${undo} --with-dependents\n       If they work without it: ${undo} --alone`,
  });
}
