import { existsSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { projectPath } from '../bmad/folders.ts';
import { type Configured, findInstall, OUTPUT, readConfigured } from '../bmad/install.ts';
import type { Layout } from '../bmad/layout.ts';
import { findEpicsFiles, namedEpicsFiles } from '../bmad/planning-files.ts';
import { CONFIG_FILE } from '../config/defaults.ts';
import { UserError } from '../problem.ts';
import { isFolder } from '../system/read-file.ts';
import { findStrayBoards, hasUsualBoard, newBoardPath, noBoard } from './board/find.ts';
import { TRACKERS, trackerKind, USUAL_TRACKER } from './registry.ts';
import type { SprintSettings } from './tracker.ts';

/** The nearest folder, from `cwd` up to the top of its repository, that looks like a project; else `cwd`. */
export function findProjectDir(cwd: string): string {
  for (let dir = resolve(cwd); ; dir = dirname(dir)) {
    if (isProjectDir(dir)) return dir;
    if (existsSync(join(dir, '.git')) || dir === dirname(dir)) return resolve(cwd);
  }
}

export function isProjectDir(dir: string): boolean {
  return [OUTPUT, '.storyloop'].some((name) => isFolder(dir, name)) || !!findInstall(dir) || hasUsualBoard(dir);
}

export function findLayout(projectDir: string, settings: SprintSettings): Layout {
  const configured = readConfigured(projectDir);
  const board = findBoard(projectDir, settings, configured);
  if (board === undefined) throw noBoard(projectDir, configured);
  return layoutAround(projectDir, board, settings, configured);
}

/** Like `findLayout`, but a project with no board gets the layout that it would have with one. */
export function foreseeLayout(projectDir: string, settings: SprintSettings): Layout {
  const configured = readConfigured(projectDir);
  const board = findBoard(projectDir, settings, configured) ?? newBoardPath(projectDir, configured);
  return layoutAround(projectDir, board, settings, configured);
}

function layoutAround(projectDir: string, board: string, settings: SprintSettings, configured: Configured): Layout {
  const [tracker = USUAL_TRACKER] =
    [...TRACKERS].find(([, kind]) => kind.boardNames.includes(posix.basename(board))) ?? [];
  const kind = trackerKind(tracker);
  const layout = { tracker, ...kind.layout(projectDir, board, configured) };
  if (settings.epics?.length) return { ...layout, epicsFiles: namedEpicsFiles(projectDir, settings.epics) };
  return { ...layout, epicsFiles: kind.hasEpics ? findEpicsFiles(projectDir, layout) : [] };
}

function namedBoard(projectDir: string, name: string): string {
  const path = projectPath(projectDir, name);
  const boardNames = [...TRACKERS.values()].flatMap((kind) => kind.boardNames);
  const names = path !== undefined && isFolder(projectDir, path) ? boardNames : [''];
  const candidates = path === undefined ? [] : names.map((inside) => posix.join(path, inside));
  const board = candidates.find((candidate) => existsSync(join(projectDir, candidate)));
  if (board) return board;
  throw new UserError({
    file: CONFIG_FILE,
    message: `"board" names ${name}, and this project has no board there.`,
    fix: `Name a sprint-status.yaml, or a spec folder with a stories.yaml, inside ${projectDir}. To have a board made, remove that line and use \`storyloop add\`.`,
  });
}

function findBoard(projectDir: string, settings: SprintSettings, configured: Configured): string | undefined {
  if (settings.board) return namedBoard(projectDir, settings.board);
  for (const find of [...[...TRACKERS.values()].map((kind) => kind.find), findStrayBoards]) {
    const [board, ...rivals] = find(projectDir, configured);
    if (board === undefined) continue;
    if (rivals.length === 0) return board;
    throw new UserError({
      message: `More than one sprint could be meant: ${[board, ...rivals].join(', ')}.`,
      fix: `Name the right one in ${CONFIG_FILE}, as in "board: ${board}".`,
    });
  }
  return undefined;
}
