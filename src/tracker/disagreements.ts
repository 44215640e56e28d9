import { join } from 'node:path';
import { readInput } from '../limits.ts';
import { type Problem, UserError } from '../problem.ts';
import { groupBy } from '../text/group-by.ts';
import { someOf } from '../text/lists.ts';
import { knownStatus, readStoryStatus } from './status.ts';
import type { Story, Tracker } from './tracker.ts';

/** A story, with the status that its file gives. */
type Disagreement = Story & { file: string; own: string };

const MOST_NAMED = 3;

/** The stories whose file gives another status than the board, in two notes at most. None of this stops a run. */
export function statusDisagreements(tracker: Tracker, dir: string): Problem[] {
  const files = tracker.storyFiles(dir);
  const unreadable: Problem[] = [];
  const found = tracker.read(dir).stories.flatMap((story): Disagreement[] => {
    const file = files.get(story.key);
    if (!file || !knownStatus(story.status)) return [];
    try {
      const own = knownStatus(readStoryStatus(readInput(join(dir, file), 'story file')) ?? '');
      return own && own !== story.status ? [{ ...story, file, own }] : [];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      unreadable.push(...error.problems);
      return [];
    }
  });
  // A story that is open on the board will be worked on, so it must not be lost among the finished ones.
  const groups = [found.filter(({ status }) => status !== 'done'), found.filter(({ status }) => status === 'done')];
  const notes = groups.flatMap((group) =>
    group[0]
      ? {
          file: tracker.layout.board,
          line: group[0].line,
          message: describe(group),
          fix: 'Correct whichever is out of date.',
        }
      : [],
  );
  return [...notes, ...unreadable];
}

function describe(group: Disagreement[]): string {
  const [first, second] = group;
  if (first && !second)
    return `${first.key} is ${first.status} on the board but ${first.own} in ${first.file}. The board counts.`;
  const kinds = [...groupBy(group, ({ status, own }) => `${status} on the board but ${own} in the file`)].map(
    ([kind, stories]) =>
      `\n${kind}: ${someOf(
        stories.map(({ key, number }) => number ?? key),
        MOST_NAMED,
      )}`,
  );
  return `${group.length} story files disagree with the board. The board counts.${kinds.join('')}`;
}
