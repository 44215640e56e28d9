import { type Problem, UserError } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import type { Story } from '../tracker/tracker.ts';
import { followBoardOrder } from './board-order.ts';
import type { DeclaredOf } from './declared.ts';
import { closure, describeCycle, findCycles, type Graph } from './graph.ts';
import { isFinished, isOpen, isRunnable } from './runnable.ts';

/** These stories and the open ones that they need, in board order. `board` has every story, by key. */
export function withPrerequisites(
  stories: Story[],
  board: ReadonlyMap<string, Story>,
  declaredOf: DeclaredOf,
): Story[] {
  const storyOf = (key: string): Story => board.get(key) as Story;
  const keys = closure(
    stories.map(({ key }) => key),
    (key) =>
      (isRunnable(storyOf(key)) ? declaredNeeds(storyOf(key), declaredOf) : []).filter((need) => isOpen(storyOf(need))),
  );
  return [...board.values()].filter(({ key }) => keys.has(key));
}

/** Only a mistake that concerns a story that would run is an error. */
export function checkNeeds(stories: Story[], declaredOf: DeclaredOf): void {
  const runnable = new Map(stories.filter(isRunnable).map((story) => [story.key, story]));
  const graph = graphOf([...runnable.values()], (story) => declaredNeeds(story, declaredOf));
  const problems = [
    ...[...runnable.values()].flatMap((story) => mistypedInPlanFile(story, declaredOf)),
    ...findCycles(graph).map((cycle) => cycleProblem(cycle, runnable, declaredOf)),
  ];
  if (problems.length > 0) throw new UserError(problems);
}

/** The direct needs of these stories: those declared, and the order of the board where that is not all. */
export function planNeeds(stories: Story[], declaredOf: DeclaredOf): Graph {
  const declared = graphOf(stories, (story) => declaredNeeds(story, declaredOf));
  const undeclared = new Set(
    stories.filter((story) => declaredOf(story).source.kind === 'order').map(({ key }) => key),
  );
  // The runnable stories are ordered among themselves first, so that no order among them rests on a finished one.
  const toRun = graphOf(stories.filter(isRunnable), ({ key }) => declared.get(key));
  const amongRunnable = followBoardOrder(toRun, undeclared);
  const inLine = stories.filter((story) => isRunnable(story) || isFinished(story));
  const withFinished = graphOf(inLine, ({ key }) => amongRunnable.get(key) ?? declared.get(key));
  return new Map([...declared, ...followBoardOrder(withFinished, undeclared)]);
}

function declaredNeeds(story: Story, declaredOf: DeclaredOf): string[] {
  return [...declaredOf(story).needs.keys()];
}

function graphOf(stories: Story[], needsOf: (story: Story) => readonly string[] | undefined): Graph {
  return new Map(stories.map((story) => [story.key, needsOf(story) ?? []]));
}

/**
 * Epics are prose, and may name anything. The plan file is written for storyloop alone, so an unknown name in it is
 * an error.
 */
function mistypedInPlanFile(story: Story, declaredOf: DeclaredOf): Problem[] {
  return declaredOf(story)
    .unknown.filter(({ source }) => source.kind === 'plan')
    .map(({ names, source: { file, line } }) => ({
      file,
      line,
      message: `${story.key} needs ${oneLine(someOf(names))}, which is not on the board.`,
      fix: 'Correct this line, or add the story to the board.',
    }));
}

function cycleProblem(cycle: string[], stories: Map<string, Story>, declaredOf: DeclaredOf): Problem {
  const sources = cycle.flatMap(
    (key, index) => declaredOf(stories.get(key) as Story).needs.get(cycle[(index + 1) % cycle.length] ?? '') ?? [],
  );
  return {
    file: sources[0]?.file,
    line: sources[0]?.line,
    message: `These stories wait for each other in a cycle: ${describeCycle(cycle)}.`,
    fix: `Remove one of those needs, at ${sources.map(({ file, line }) => `${file}:${line}`).join(' or ')}.`,
  };
}
