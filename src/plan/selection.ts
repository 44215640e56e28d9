import { canonicalId } from '../bmad/epics.ts';
import { type Problem, UserError } from '../problem.ts';
import { splitAtCommas } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import type { Epic, Sprint, Story } from '../tracker/tracker.ts';
import { findStory, matchStories, unknownStory } from './find-story.ts';
import { activeEpic } from './start.ts';

/** In board order. `next` works out what that word selects. */
export function select(sprint: Sprint, selection: readonly string[], next: () => Story[]): Story[] {
  const words = splitAtCommas(selection);
  if (words.length === 0) return activeEpic(sprint.stories);
  if (words.every((word) => word === '')) {
    throw new UserError({
      message: 'The selection is empty.',
      fix: 'Name stories, or leave it out for the active epic.',
    });
  }
  const chosen = new Set<Story>();
  const problems: Problem[] = [];
  for (const word of words.filter(Boolean)) {
    try {
      for (const story of selectWord(sprint, word, next)) chosen.add(story);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new UserError(problems);
  return sprint.stories.filter((story) => chosen.has(story));
}

function selectWord(sprint: Sprint, word: string, next: () => Story[]): Story[] {
  const { stories, epics } = sprint;
  if (word.toLowerCase() === 'all') return stories;
  if (word.toLowerCase() === 'next') return next();
  if (matchStories(stories, word).length > 0) return [findStory(stories, word)];
  const epic = epics.find((each) =>
    [each.id, `epic-${each.id}`, epicName(each)].map(canonicalId).includes(canonicalId(word)),
  );
  if (epic) return stories.filter((story) => story.epic === epic.id);
  const [from, to, ...more] = word.split('..');
  if (from && to && more.length === 0) return range(sprint, from, to, next);
  if (!/epic|^\d+$/i.test(word)) throw unknownStory(stories, word, ['all', 'next', ...epics.map(epicName)]);
  throw new UserError({
    message: `There is no epic "${oneLine(word)}".${didYouMean(word, epics.map(epicName))}`,
    fix: 'Name an epic as the board does; `storyloop plan all` lists them.',
  });
}

function range(sprint: Sprint, from: string, to: string, next: () => Story[]): Story[] {
  const first = selectWord(sprint, from, next)[0];
  const last = selectWord(sprint, to, next).at(-1);
  if (!first || !last) return [];
  const [start, end] = [sprint.stories.indexOf(first), sprint.stories.indexOf(last)];
  if (start <= end) return sprint.stories.slice(start, end + 1);
  throw new UserError({ message: `${from} comes after ${to} on the board.`, fix: `Select ${to}..${from}.` });
}

export function epicName({ id, key }: Epic): string {
  return key ?? `epic-${id}`;
}
