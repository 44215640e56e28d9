import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { readInputBytes } from '../limits.ts';
import { UserError } from '../problem.ts';
import { storyLocation } from './board/story-files.ts';
import { isFolder, projectPath } from './folders.ts';
import { type Configured, findInstall, readConfigured } from './install.ts';
import { findEpicsFiles, namedEpicsFiles, SETTINGS_FILE } from './planning-files.ts';
import type { Layout } from './tracker.ts';

const OUTPUT = '_bmad-output';
const STORIES = `${OUTPUT}/implementation-artifacts`;
const PLANNING = `${OUTPUT}/planning-artifacts`;
const USUAL_FOLDERS = [STORIES, OUTPUT, 'docs/sprint-artifacts', 'docs/stories', 'docs'];
const BOARD_NAMES = ['sprint-status.yaml', 'sprint-status.yml'];
const STORY_LIST = 'stories.yaml';

/** The nearest folder, from `cwd` up to the top of its repository, that looks like a project; else `cwd`. */
export function findProjectDir(cwd: string): string {
  for (let dir = resolve(cwd); ; dir = dirname(dir)) {
    const isMarked = [OUTPUT, '.storyloop'].some((name) => isFolder(dir, name));
    if (isMarked || findInstall(dir) || boardsIn(dir, USUAL_FOLDERS).length > 0) return dir;
    if (existsSync(join(dir, '.git')) || dir === dirname(dir)) return resolve(cwd);
  }
}

export function findLayout(projectDir: string, settings: { board?: string; epics?: string[] }): Layout {
  const configured = readConfigured(projectDir);
  const board = settings.board ? namedBoard(projectDir, settings.board) : findBoard(projectDir, configured);
  const isSpec = posix.basename(board) === STORY_LIST;
  const layout = isSpec ? specLayout(board, configured) : boardLayout(projectDir, board, configured);
  if (settings.epics?.length) return { ...layout, epicsFiles: namedEpicsFiles(projectDir, settings.epics) };
  return { ...layout, epicsFiles: isSpec ? [] : findEpicsFiles(projectDir, layout) };
}

function boardLayout(projectDir: string, board: string, configured: Configured): Omit<Layout, 'epicsFiles'> {
  const boardDir = posix.dirname(board);
  // A config that leads elsewhere than to this board is left over from another install.
  const followsConfig = boardDir === configured.stories || boardDir === configured.output;
  const storiesDir =
    (followsConfig ? configured.stories : undefined) ??
    storyLocation(projectDir, readInputBytes(join(projectDir, board), 'board')) ??
    boardDir;
  const planningDir = [configured.planning, PLANNING, configured.output, boardDir.split('/', 1)[0]].find(
    (folder) => folder !== undefined && isFolder(projectDir, folder),
  );
  const deferredFile = posix.join(followsConfig ? storiesDir : boardDir, 'deferred-work.md');
  return { tracker: 'board', board, storiesDir, planningDir: planningDir ?? boardDir, deferredFile };
}

function specLayout(board: string, configured: Configured): Omit<Layout, 'epicsFiles'> {
  const folder = posix.dirname(board);
  const deferredFile = posix.join(configured.stories ?? STORIES, 'deferred-work.md');
  return {
    tracker: 'spec-folder',
    board,
    storiesDir: posix.join(folder, 'stories'),
    planningDir: folder,
    deferredFile,
  };
}

function namedBoard(projectDir: string, name: string): string {
  const path = projectPath(projectDir, name);
  const names = path !== undefined && isFolder(projectDir, path) ? [...BOARD_NAMES, STORY_LIST] : [''];
  const candidates = path === undefined ? [] : names.map((inside) => posix.join(path, inside));
  const board = candidates.find((candidate) => existsSync(join(projectDir, candidate)));
  if (board) return board;
  throw new UserError({
    file: SETTINGS_FILE,
    message: `"board" names ${name}, and this project has no board there.`,
    fix: `Name a sprint-status.yaml, or a spec folder with a stories.yaml, inside ${projectDir}.`,
  });
}

function findBoard(projectDir: string, configured: Configured): string {
  const { stories, output = OUTPUT } = configured;
  const searches = [
    () => boardsIn(projectDir, stories ? [stories] : []),
    () => boardsIn(projectDir, [...USUAL_FOLDERS, output]),
    () => boardsIn(projectDir, ['.']),
    () => specsIn(projectDir, output),
  ];
  for (const search of searches) {
    const [board, ...rivals] = search();
    if (board === undefined) continue;
    if (rivals.length === 0) return board;
    throw new UserError({
      message: `More than one sprint could be meant: ${[board, ...rivals].join(', ')}.`,
      fix: `Name the right one in ${SETTINGS_FILE}, as in "board: ${board}".`,
    });
  }
  throw noBoard(projectDir, configured);
}

/** A board that a link makes visible in two folders counts once, under its real path. */
function boardsIn(projectDir: string, folders: string[]): string[] {
  const paths = folders.flatMap((folder) => BOARD_NAMES.map((name) => posix.join(folder, name)));
  const real = paths
    .filter((path) => existsSync(join(projectDir, path)))
    .map((path) => projectPath(realpathSync(projectDir), realpathSync(join(projectDir, path))) ?? path);
  return [...new Set(real)];
}

function specsIn(projectDir: string, output: string): string[] {
  const specs = posix.join(output, 'specs');
  if (!isFolder(projectDir, specs)) return [];
  return globSync(`*/${STORY_LIST}`, { cwd: join(projectDir, specs) })
    .map((path) => posix.join(specs, path))
    .sort();
}

function noBoard(projectDir: string, { stories = STORIES, planning = PLANNING }: Configured): UserError {
  const board = `${stories}/${BOARD_NAMES[0]}`;
  const [epics] = findEpicsFiles(projectDir, { board, storiesDir: stories, planningDir: planning });
  const elsewhere = `If the board is elsewhere, add "board: <path>" to ${SETTINGS_FILE}.`;
  if (epics) {
    return new UserError({
      message: `There are epics (${epics}) but no board (${board}) yet.`,
      fix: `Run BMAD's sprint planning (/bmad-sprint-planning in Claude Code) and commit the board. ${elsewhere}`,
    });
  }
  return new UserError({
    message: `No board: ${projectDir} has no sprint-status.yaml in ${[...new Set([stories, ...USUAL_FOLDERS])].join(', ')}.`,
    fix: `Run storyloop in a project whose sprint BMAD has planned (/bmad-sprint-planning), or try "storyloop demo". ${elsewhere}`,
  });
}
