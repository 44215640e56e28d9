import type { Dirent } from 'node:fs';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, splitNul } from '../git/git.ts';
import { lstatIfPresent } from '../system/read-file.ts';
import { sha256 } from '../text/hash.ts';
import type { Digests } from './worktree.ts';

/** A folder with more files is listed as one entry, with this for its digest. Nobody writes so many by hand. */
export const LARGE_FOLDER = 'large folder';
const MOST_FILES = 500;
const LARGEST_READ = 1024 * 1024;

/**
 * These names are always caches. Other caches are known by a file of `CACHE_MARKS` in them, so a hand-made
 * `node_modules` is still listed.
 */
const CACHE = /(^|\/)(__pycache__\/|\.DS_Store|node_modules\/\.[^/]+\/?)$/;
const CACHE_MARKS = [
  'CACHEDIR.TAG',
  'pyvenv.cfg',
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-integrity',
  '.yarn-state.yml',
  '.bin',
];

/** The files that git does not track in a worktree, ignored or not, less caches and the paths to `skip`. */
export async function takeInventory(dir: string, skip: readonly string[]): Promise<Digests> {
  const skipped = new Set(skip);
  const listed = splitNul(await git(dir, ['ls-files', '-z', '--others', '--directory', '--no-empty-directory']));
  const within = (path: string): string[] => {
    if (skipped.has(path) || CACHE.test(path)) return [];
    if (!path.endsWith('/')) return [path];
    const entries = readdirSync(join(dir, path), { withFileTypes: true });
    if (entries.some(({ name }) => CACHE_MARKS.includes(name))) return [];
    const files: string[] = [];
    for (const entry of entries) {
      const found = within(path + nameOf(entry));
      files.push(...found);
      if (files.length > MOST_FILES) return [path];
    }
    return files;
  };
  return Object.fromEntries(listed.flatMap(within).map((path) => [path, digestOf(join(dir, path))]));
}

function nameOf(entry: Dirent): string {
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}

function digestOf(path: string): string {
  const stats = lstatIfPresent(path);
  if (stats?.isDirectory()) return LARGE_FOLDER;
  if (!stats?.isFile()) return 'no file';
  return stats.size > LARGEST_READ ? `${stats.size} ${stats.mtimeMs}` : sha256(readFileSync(path));
}
