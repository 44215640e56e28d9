import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { git, splitNul } from '../git/git.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sha256 } from '../text/hash.ts';
import { filledLinks } from '../worktree/gitlinks.ts';
import { exactPattern } from '../worktree/ignores.ts';
import type { Worktree } from '../worktree/worktree.ts';

import { layerOf } from './python/layer.ts';

/** Ignored folders that a pooled worktree keeps between stories: dependencies and caches, never build output. */
const DEPENDENCY_DIRS = [
  'node_modules',
  '.yarn',
  '.pnpm-store',
  '.venv',
  'venv',
  '.tox',
  '.nox',
  '.mypy_cache',
  '.ruff_cache',
  'vendor',
];

/** A configured setup declares no folders, so those that package managers install into are known by their names too. */
export async function installedFolders(dir: string, declared: string[]): Promise<string[]> {
  const patterns = [...declared.map(exactPattern), ...DEPENDENCY_DIRS.map((name) => `${name}/`)];
  const list = [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--directory',
    ...patterns.map((each) => `--exclude=${each}`),
  ];
  const [listed, links] = await Promise.all([git(dir, list), filledLinks(dir, [])]);
  const isInstalled = (path: string): boolean =>
    declared.includes(path) || (path.endsWith('/') && DEPENDENCY_DIRS.includes(basename(path)));
  return [...splitNul(listed).filter(isInstalled), ...links.map(({ path }) => `${path}/`)];
}

export function virtualenvsOf(worktree: Worktree, installed: string[]): string[] {
  const folders = [layerOf(worktree), ...installed.map((path) => join(worktree.dir, path))];
  return folders.filter((folder) => existsSync(join(folder, 'pyvenv.cfg')));
}

/** Changes when an agent or a test installs or removes a package by hand, and not when a tool fills its cache. */
export function packagesDigest(worktree: Worktree, installed: string[]): string {
  const list = (cwd: string, patterns: string[]): string[] =>
    globSync(patterns, { cwd, onlyFiles: false, expandDirectories: false, deep: 4 }).sort();
  const ofNode = installed
    .filter((path) => basename(path) === 'node_modules')
    .map((path) => join(worktree.dir, path))
    .map((folder) => [list(folder, ['*', '@*/*']), readIfPresent(join(folder, '.package-lock.json'))?.toString()]);
  const ofPython = virtualenvsOf(worktree, installed).map((folder) =>
    list(folder, ['lib/*/site-packages/*.{dist-info,egg-link,pth}']),
  );
  return sha256(JSON.stringify([ofNode, ofPython]));
}
