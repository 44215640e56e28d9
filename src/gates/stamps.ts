import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { statIfPresent } from '../system/read-file.ts';

/** For each path, a word that changes whenever the file is written, even with the same bytes. */
export type Stamps = Record<string, string>;

export function stampFiles(dir: string, paths: string[]): Stamps {
  return Object.fromEntries(
    paths.flatMap((path) => {
      const stats = statIfPresent(resolve(dir, path));
      return stats?.isFile() ? [[path, `${stats.mtimeMs} ${stats.size} ${stats.ino}`]] : [];
    }),
  );
}

export function writtenSince(before: Stamps, now: Stamps): string[] {
  return Object.keys(now).filter((path) => now[path] !== before[path]);
}

/** The files that a path or glob names. A file called `[id].tsx` is itself before it is a pattern. */
export function matchFiles(dir: string, pattern: string): string[] {
  if (!pattern) return [];
  if (statIfPresent(resolve(dir, pattern))?.isFile()) return [pattern];
  const ignore = ['**/.git/**', '**/node_modules/**'];
  return globSync(pattern, { cwd: dir, dot: true, expandDirectories: false, ignore }).sort();
}
