import { resolve } from 'node:path';
import { readInput } from '../limits.ts';
import { UserError } from '../problem.ts';
import type { Tracker } from '../tracker/tracker.ts';
import type { StepContext } from './check.ts';

export function trackerOf({ tracker }: Pick<StepContext, 'tracker'>): Tracker {
  if (tracker) return tracker;
  throw new UserError({ message: 'The check needs a board, and this run has none.', fix: 'Remove it from the gate.' });
}

/** The story's file. `text` is undefined while it does not exist. */
export function readStory(context: Pick<StepContext, 'tracker' | 'dir' | 'story'>): {
  path: string;
  text: string | undefined;
} {
  const { path, exists } = trackerOf(context).storyFile(context.dir, context.story ?? '');
  return { path, text: exists ? readInput(resolve(context.dir, path), 'story file') : undefined };
}
