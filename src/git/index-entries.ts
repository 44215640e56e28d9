import { join } from 'node:path';
import { readIfPresent } from '../system/read-file.ts';
import { gitDirAround } from './bounds.ts';
import { git } from './git.ts';

export interface IndexEntry {
  /** From the folder that was asked about. */
  path: string;
  mode: string;
  oid: string;
}

/** The last listing, with the index that it was made from. */
let last: { dir: string; index: Buffer; entries: IndexEntry[] } | undefined;

/** What git has staged below a folder. An attempt asks several times, and git is only asked again once the index differs. */
export async function indexEntries(dir: string): Promise<readonly IndexEntry[]> {
  const gitDir = gitDirAround(dir);
  const index = gitDir === undefined ? undefined : readIfPresent(join(gitDir, 'index'));

  if (index && last?.dir === dir && last.index.equals(index)) return last.entries;
  const listed = await git(dir, ['ls-files', '-z', '--stage']);
  const entries = Array.from(listed.matchAll(/(\d+) (\w+) \d\t([^\0]+)\0/g), ([, mode = '', oid = '', path = '']) => ({
    path,
    mode,
    oid,
  }));
  if (index) last = { dir, index, entries };
  return entries;
}

export async function trackedFiles(dir: string): Promise<string[]> {
  return (await indexEntries(dir)).map(({ path }) => path);
}
