import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CONFIG_FILE } from '../config/defaults.ts';
import { UserError } from '../problem.ts';
import { isFolder } from '../system/read-file.ts';
import { isArchived, listMarkdown, projectPath } from './folders.ts';
import type { Layout } from './layout.ts';

/** Documents that have "epic" in their name and only speak of one. */
const ABOUT_AN_EPIC = [
  /(^|[-_])retro(spective)?([-_].*\d|\.md$)/,
  /\d-(context|evaluation|validation-report|review|summary)\.md$/,
  /^(tech-spec|test-design|validation-report|traceability|review|story|spec)-/,
  /^\d+[-.]\d+[a-z]?-|-story-\d/,
];

/** The files that may describe the stories, best first: the planning folder's, and in a folder `epics.md` and its shards. */
export function findEpicsFiles(
  projectDir: string,
  { planningDir, storiesDir, board }: Pick<Layout, 'planningDir' | 'storiesDir' | 'board'>,
): string[] {
  const boardDir = posix.dirname(board);
  const folders = new Set([planningDir, '_bmad-output', 'docs', boardDir, storiesDir, posix.dirname(boardDir), '.']);
  const files = [...folders].flatMap((folder) =>
    listMarkdown(projectDir, folder)
      .filter((path) => isEpicsFile(path) && !isArchived(posix.relative(folder, path)))
      .sort((a, b) => rank(a) - rank(b)),
  );
  return [...new Set(files)];
}

/** The files of the `epics` setting, which names files and folders. */
export function namedEpicsFiles(projectDir: string, names: string[]): string[] {
  return names.flatMap((name) => {
    const path = projectPath(projectDir, name);
    if (path === undefined || !existsSync(join(projectDir, path))) {
      const message = `"epics" names ${name}, which is not in this project.`;
      throw new UserError({ file: CONFIG_FILE, message, fix: `Name a file or a folder, relative to ${projectDir}.` });
    }
    return isFolder(projectDir, path) ? listMarkdown(projectDir, path) : [path];
  });
}

function isEpicsFile(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  return (isShard(path) || /(?<![a-z])epics?(?![a-z])/.test(name)) && !ABOUT_AN_EPIC.some((about) => about.test(name));
}

function isShard(path: string): boolean {
  return /(^|\/)epics\/[^/]+$/i.test(path);
}

function rank(path: string): number {
  if (/(^|\/)epics\.md$/i.test(path)) return 0;
  if (/\/(index|epic-list|overview)\.md$/i.test(path)) return 3;
  return isShard(path) ? 1 : 2;
}
