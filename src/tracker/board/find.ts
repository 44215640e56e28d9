import { existsSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { isArchived, projectPath } from '../../bmad/folders.ts';
import { type Configured, OUTPUT, PLANNING, STORIES } from '../../bmad/install.ts';
import type { Layout } from '../../bmad/layout.ts';
import { findEpicsFiles } from '../../bmad/planning-files.ts';
import { CONFIG_FILE } from '../../config/defaults.ts';
import { readInputBytes } from '../../limits.ts';
import { UserError } from '../../problem.ts';
import { isFolder } from '../../system/read-file.ts';
import { shellWord } from '../../text/plain.ts';
import { storyLocation } from './story-files.ts';

export const BOARD_NAMES = ['sprint-status.yaml', 'sprint-status.yml'];
const USUAL_FOLDERS = [STORIES, OUTPUT, 'docs/sprint-artifacts', 'docs/stories', 'docs'];

export function findBoards(projectDir: string, { stories, output = OUTPUT }: Configured): string[] {
  for (const folders of [stories ? [stories] : [], [...USUAL_FOLDERS, output], ['.']]) {
    const boards = boardsIn(projectDir, folders);
    if (boards.length > 0) return boards;
  }
  return [];
}

/** Boards further down, as where each feature has a folder of its own. A new board would build their stories again. */
export function findStrayBoards(projectDir: string, { output = OUTPUT }: Configured): string[] {
  const folders = [...new Set([output, OUTPUT, 'docs'])].filter((folder) => isFolder(projectDir, folder));
  const found = folders.flatMap((folder) =>
    globSync(
      BOARD_NAMES.map((name) => `**/${name}`),
      { cwd: join(projectDir, folder), deep: 4, ignore: ['**/node_modules/**'] },
    )
      .filter((path) => !isArchived(path))
      .map((path) => posix.join(folder, path)),
  );
  return [...new Set(found)].sort();
}

/** Where a project that has no board would get one: beside its story files. */
export function newBoardPath(projectDir: string, { stories }: Configured): string {
  const inUse = [STORIES, 'docs/sprint-artifacts', 'docs/stories'].find((folder) => isFolder(projectDir, folder));
  return `${stories ?? inUse ?? STORIES}/${BOARD_NAMES[0]}`;
}

export function hasUsualBoard(dir: string): boolean {
  return boardsIn(dir, USUAL_FOLDERS).length > 0;
}

export function boardLayout(
  projectDir: string,
  board: string,
  configured: Configured,
): Omit<Layout, 'tracker' | 'epicsFiles'> {
  const boardDir = posix.dirname(board);
  const path = join(projectDir, board);
  // A config that leads elsewhere than to this board is left over from another install.
  const followsConfig = boardDir === configured.stories || boardDir === configured.output;
  const storiesDir =
    (followsConfig ? configured.stories : undefined) ??
    (existsSync(path) ? storyLocation(projectDir, readInputBytes(path, 'board')) : undefined) ??
    boardDir;
  const planningDir = [configured.planning, PLANNING, configured.output, boardDir.split('/', 1)[0]].find(
    (folder) => folder !== undefined && isFolder(projectDir, folder),
  );
  const deferredFile = posix.join(followsConfig ? storiesDir : boardDir, 'deferred-work.md');
  return { board, storiesDir, planningDir: planningDir ?? boardDir, deferredFile };
}

export function noBoard(projectDir: string, configured: Configured): UserError {
  const board = newBoardPath(projectDir, configured);
  const [stories, planning] = [posix.dirname(board), configured.planning ?? PLANNING];
  const [epics] = findEpicsFiles(projectDir, { board, storiesDir: stories, planningDir: planning });
  const elsewhere = `If the board is elsewhere, add "board: <path>" to ${CONFIG_FILE}.`;
  const add = 'Make stories of a wish, a TODO list or a PRD: `storyloop add "what you want"` or `storyloop add FILE`.';
  if (epics) {
    return new UserError({
      message: `There are epics (${epics}) but no board (${board}) yet.`,
      fix: `\`storyloop run\` makes the board from headings such as "### Story 1.2: Title". If there are none, \`storyloop add ${shellWord(epics)}\` drafts stories. ${elsewhere}`,
    });
  }
  return new UserError({
    message: `No board: ${projectDir} has no sprint-status.yaml in ${[...new Set([stories, ...USUAL_FOLDERS])].join(', ')}.`,
    fix: `${add} ${elsewhere}`,
  });
}

/** A board that a link makes visible in two folders counts once, under its real path. */
function boardsIn(projectDir: string, folders: string[]): string[] {
  const paths = folders.flatMap((folder) => BOARD_NAMES.map((name) => posix.join(folder, name)));
  const real = paths
    .filter((path) => existsSync(join(projectDir, path)))
    .map((path) => projectPath(realpathSync(projectDir), realpathSync(join(projectDir, path))) ?? path);
  return [...new Set(real)];
}
