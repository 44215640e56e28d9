import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { type Configured, OUTPUT, STORIES } from '../../bmad/install.ts';
import type { Layout } from '../../bmad/layout.ts';
import { isFolder } from '../../system/read-file.ts';

export const STORY_LIST = 'stories.yaml';

export function findSpecs(projectDir: string, { output = OUTPUT }: Configured): string[] {
  const specs = posix.join(output, 'specs');
  if (!isFolder(projectDir, specs)) return [];
  return globSync(`*/${STORY_LIST}`, { cwd: join(projectDir, specs) })
    .map((path) => posix.join(specs, path))
    .sort();
}

export function specLayout(
  _projectDir: string,
  board: string,
  configured: Configured,
): Omit<Layout, 'tracker' | 'epicsFiles'> {
  const folder = posix.dirname(board);
  const deferredFile = posix.join(configured.stories ?? STORIES, 'deferred-work.md');
  return { board, storiesDir: posix.join(folder, 'stories'), planningDir: folder, deferredFile };
}
