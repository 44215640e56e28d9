import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';

/** For each path, a word that changes whenever the file is written, even with the same bytes. */
export type Stamps = Record<string, string>;

export function stampFiles(dir: string, paths: string[]): Stamps {
  return Object.fromEntries(
    paths.flatMap((path) => {
      const stats = statSync(resolve(dir, path), { bigint: true, throwIfNoEntry: false });
      return stats?.isFile() ? [[path, `${stats.mtimeNs} ${stats.size} ${stats.ino}`]] : [];
    }),
  );
}

export function writtenSince(before: Stamps, now: Stamps): string[] {
  return Object.keys(now).filter((path) => now[path] !== before[path]);
}

/** The files that a path or glob names. A file called `[id].tsx` is itself before it is a pattern. */
export function matchFiles(dir: string, pattern: string): string[] {
  if (!pattern) return [];
  if (statSync(resolve(dir, pattern), { throwIfNoEntry: false })?.isFile()) return [pattern];
  const ignore = ['**/.git/**', '**/node_modules/**'];
  return globSync(pattern, { cwd: dir, dot: true, expandDirectories: false, ignore }).sort();
}
