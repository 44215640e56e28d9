import { join } from 'node:path';
import { hasWish } from '../bmad/story-changes.ts';
import { reworkKey } from '../core/changes.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import type { RunState } from '../core/state.ts';
import { listLandings } from '../delivery/landings.ts';
import { openRepository } from '../git/repository.ts';
import { readDefinition } from '../journal/definition.ts';
import { sendRequest } from '../journal/inbox.ts';
import type { RunPaths } from '../journal/paths.ts';
import { passedAtEntry } from '../loop/entry.ts';
import type { Loop } from '../loop/loop.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { storyTexts } from '../plan/story-text.ts';
import { UserError } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { oneLine, shellWord } from '../text/plain.ts';
import { checkTyped } from '../worktree/typed-secrets.ts';
import { withChanges } from './change-run.ts';
import { detach } from './detach.ts';
import { findEarlierRuns } from './earlier-runs.ts';
import { findLandedStory, type LandedStory } from './landed-story.ts';
import { preflight, type Ready, type RunFlags } from './preflight.ts';
import { tasksOf } from './tasks.ts';

const LONGEST_WISH = 2000;

/** A rework that has been checked: for the run that is going, or with all that a run of its own needs. */
export type Rework = { joins: RunPaths; task: TaskPlan } | { ready: Ready };

export async function prepareRework(cwd: string, word: string, typed: string, flags: RunFlags): Promise<Rework> {
  const landed = await findLandedStory(cwd, word);
  const { project, tracker, going } = landed;
  const wish = await checkWish(landed, typed);
  const plan = await makePlan(project.dir, tracker, [landed.story.key], { finished: new Set([landed.story.key]) });
  const story = plan.stories.find(({ key }) => key === landed.story.key) as PlannedStory;
  const key = await keyFor(landed, wish);
  const text = storyTexts(project.dir, [story]).get(story.key) ?? '';
  if (going) {
    checkNoSettings(flags, going.run);
    const task = reworkTask(key, { story, text, wish }, readDefinition(going.run).loop);
    return { joins: going.run, task: { ...task, needs: openReworks(going.state, story.key) } };
  }

  const ready = await preflight(cwd, [story.key], flags);
  const { loop } = ready.project;
  const task = reworkTask(key, { story, text, wish }, loop);
  // Planned as an open story would be, it gets the steps that the loop has around its stories, but no retrospective.
  const epics = plan.epics.map((epic) => ({ ...epic, finishes: false }));
  const asOpen = { ...plan, epics, stories: [{ ...story, key, status: 'ready-for-dev', needs: [] }] };
  const tasks = tasksOf(loop, ready.runPlan.flows, asOpen).map((each) =>
    each.key === key ? { ...task, needs: each.needs } : each,
  );
  const title = `Rework of ${story.number ?? story.key}: ${story.title}`;
  return { ready: await withChanges(ready, { title, tasks }, [story.key]) };
}

/** The run may have ended since it was seen going. It then has the rework, and needs a controller again. */
export async function joinRun(run: RunPaths, plan: TaskPlan): Promise<void> {
  if (!(await sendRequest(run, { type: 'story-added', plan })))
    await detach(await openRepository(run.projectDir), run, { type: 'resumed' });
}

async function checkWish({ project, tracker, repo, story }: LandedStory, typed: string): Promise<string> {
  const wish = oneLine(typed);
  const refuse = (message: string, fix: string): never => {
    throw new UserError({ message, fix });
  };
  if (!/[\p{L}\p{N}]/u.test(wish))
    refuse(
      'A rework needs words on what is to change.',
      `storyloop rework ${shellWord(story.key)} "sort newest first"`,
    );
  if (wish.length > LONGEST_WISH)
    refuse(
      `The wish has ${wish.length} characters, past the limit of ${LONGEST_WISH}.`,
      'Shorten it, or make it a story of its own with `storyloop add`.',
    );
  const file = readIfPresent(join(project.dir, tracker.storyFile(project.dir, story.key).path));
  if (file && hasWish(file.toString(), wish))
    refuse(
      `${story.key} has landed with that criterion already.`,
      'If it is not met, say what happens and what should.',
    );
  const problems = await checkTyped(repo, project.config.copy, { 'The wish': wish });
  if (problems.length > 0) throw new UserError(problems);
  return wish;
}

/** The same wish gets the same key until it is on the branch, and so goes on from the work that was done for it. */
async function keyFor({ project, repo, story, going }: LandedStory, wish: string): Promise<string> {
  const [landings, earlier] = await Promise.all([listLandings(repo, ['HEAD']), findEarlierRuns(repo, project.dir)]);
  const onBranch = new Set(landings.map(({ key }) => key));
  const others = [...(going ? [going] : []), ...earlier.runs].flatMap(({ state }) =>
    [...state.tasks.values()].map(({ plan }) => plan),
  );
  const same = others.find(
    ({ key, change }) =>
      change?.kind === 'rework' && change.story === story.key && change.wish === wish && !onBranch.has(key),
  );
  return same?.key ?? reworkKey(story.key, new Set([...onBranch, ...others.map(({ key }) => key)]));
}

function checkNoSettings({ agent, budget, loop, skip, with: added, note }: RunFlags, run: RunPaths): void {
  const [given] = Object.entries({ agent, budget, loop, skip, with: added, note }).find(([, value]) => value) ?? [];
  if (given === undefined) return;
  throw new UserError({
    message: `Run ${run.id} is going. The rework would join it and keep its settings, so --${given} cannot apply.`,
    fix: `Leave out --${given}, or wait for the run to end: storyloop wait`,
  });
}

/** Two reworks of one story would be in conflict in its file. */
function openReworks({ open }: RunState, story: string): string[] {
  return [...open].filter(({ plan }) => plan.change?.story === story).map(({ plan }) => plan.key);
}

function reworkTask(
  key: string,
  { story, text, wish }: { story: PlannedStory; text: string; wish: string },
  loop: Loop,
): TaskPlan {
  const { number, title, epic, complexity, needs, instructions, checkpoints, section } = story;
  return {
    ...{ key, kind: 'story', title: `${title} (rework)`, flow: 'story', needs: [], number, epic, complexity },
    passed: Object.fromEntries(passedAtEntry(loop, 'ready-for-dev').map((id) => [id, {}])),
    change: { kind: 'rework', story: story.key, title, wish },
    story: {
      ...{ key: story.key, number, title, status: 'ready-for-dev', text, source: section?.file, needs, instructions },
      // Its spec was approved the first time.
      checkpoints: checkpoints?.filter((checkpoint) => checkpoint !== 'spec'),
    },
  };
}
