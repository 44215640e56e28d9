import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readInput } from '../../limits.ts';

/** The tracked files of a project. All paths are relative to its folder. */
export interface Project {
  tracked: string[];
  /** Those outside samples, fixtures and other people's code: a manifest among them starts a project. */
  files: string[];
  has(dir: string, name: string): boolean;
  hasFolder(path: string): boolean;
  isExecutable(dir: string, name: string): boolean;
  /** Empty if the file is not tracked or cannot be read: the tool that it is for will say why. */
  read(dir: string, name: string): string;
}

export const NOT_A_PROJECT =
  /(^|\/)(\.[^/]+|_bmad[^/]*|bmad|node_modules|bower_components|venv|site-packages|vendor(ed)?|third[_-]?party|_*(test[_-]?)?fixtures?_*|test[_-]?data|examples?|samples?|templates?|_*generated_*)\//i;

export function openProject(root: string, tracked: string[]): Project {
  const known = new Set(tracked);
  const parents = [...new Set(tracked.map(parentOf))];
  const folders = new Set(['.', ...parents.flatMap(foldersAbove)]);
  const foreign = new Set(parents.filter((parent) => NOT_A_PROJECT.test(parent)));
  const has = (dir: string, name: string): boolean => known.has(posix.join(dir, name));
  const read = (dir: string, name: string): string => {
    try {
      return has(dir, name) ? readInput(join(root, dir, name), 'checked file').replace(/\r\n?/g, '\n') : '';
    } catch {
      return '';
    }
  };
  return {
    tracked,
    files: tracked.filter((path) => !foreign.has(parentOf(path))),
    has,
    hasFolder: (path) => folders.has(path),
    isExecutable: (dir, name) => ((statSync(join(root, dir, name), { throwIfNoEntry: false })?.mode ?? 0) & 0o100) > 0,
    read,
  };
}

/** With its slash, and empty at the top. */
function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** Makes `compute` run once for each project and key, since many commands ask about the same manifests. */
export function cached<T>(compute: (project: Project, key: string) => T): (project: Project, key?: string) => T {
  const results = new WeakMap<Project, Map<string, T>>();
  return (project, key = '') => {
    const known = results.get(project) ?? new Map<string, T>();
    results.set(project, known);
    if (!known.has(key)) known.set(key, compute(project, key));
    return known.get(key) as T;
  };
}

const fileNames = cached(({ files }) => files.map((path) => path.slice(path.lastIndexOf('/') + 1)));

export function filesNamed(project: Project, name: RegExp): string[] {
  const names = fileNames(project);
  return project.files.filter((_, at) => name.test(names[at] ?? ''));
}

export function foldersWith(project: Project, name: RegExp): Set<string> {
  return new Set(filesNamed(project, name).map(posix.dirname));
}

/** The folders above a path, nearest first and `.` last. */
export function foldersAbove(path: string): string[] {
  const folders = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return path === '.' ? [] : [...folders, '.'];
}

export function nearest(path: string, folders: { has(dir: string): boolean }): string | undefined {
  return foldersAbove(path).find((dir) => folders.has(dir));
}

/** `dir` itself if it is one of the folders, or else the nearest of them above it. */
export function enclosing(dir: string, folders: { has(dir: string): boolean }): string | undefined {
  return folders.has(dir) ? dir : nearest(dir, folders);
}

/** `path` as seen from a folder above it. */
export function within(dir: string, path: string): string {
  return dir === '.' ? path : path.slice(dir.length + 1);
}

/** Where `path` leads from `dir`, with no slash at the end. An absolute path stays absolute. */
export function resolve(dir: string, path: string): string {
  return posix.join(posix.isAbsolute(path) ? '' : dir, path, '.').replace(/(?<=.)\/$/, '');
}

/** The paths of those of the named files that the folder has. */
export function present(project: Project, dir: string, names: string[]): string[] {
  return names.filter((name) => project.has(dir, name)).map((name) => posix.join(dir, name));
}

/** The text of the first of the named files that the folder has. */
export function readFirst(project: Project, dir: string, names: string[]): string {
  return project.read(dir, names.find((name) => project.has(dir, name)) ?? '');
}
