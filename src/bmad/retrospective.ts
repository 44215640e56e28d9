import { posix } from 'node:path';
import { isArchived, listMarkdown } from './folders.ts';
import type { Layout } from './tracker.ts';

/** The epic's retrospective document, relative to `dir`; of several, the one with the latest date in its name. */
export function findRetrospective(dir: string, layout: Layout, epicId: string): string | undefined {
  const id = epicId.toLowerCase();
  const stems = [`epic-${id}`, id.replace(/-(?=\d)/, '-epic-')].filter((stem) => stem.includes('epic-'));
  const folders = new Set([layout.storiesDir, posix.dirname(layout.board), posix.dirname(layout.deferredFile)]);
  const found = [...folders].flatMap((folder) =>
    listMarkdown(dir, folder).filter((path) => {
      const name = posix.basename(path).toLowerCase();
      if (name === 'retrospective.md') return posix.dirname(path) === layout.planningDir && layout.tracker !== 'board';
      const stem = /^(.+?)-retro(?:spective)?[-.]/.exec(name)?.[1];
      return stem !== undefined && stems.includes(stem) && !isArchived(posix.relative(folder, path));
    }),
  );
  const dateOf = (path: string): string => /\d{4}-\d\d-\d\d/.exec(posix.basename(path))?.[0] ?? '';
  return found.sort((a, b) => dateOf(a).localeCompare(dateOf(b))).at(-1);
}
