import { join } from 'node:path';
import { readIfPresent } from '../system/read-file.ts';
import { gitDirAround } from './bounds.ts';
import { SUBMODULE_MODE } from './changes.ts';
import { git, splitNul } from './git.ts';

const LINK_ENTRY = new RegExp(`(?:^|\\0)${SUBMODULE_MODE} (\\w+) \\d\\t([^\\0]+)`, 'g');

/** The last listing, with the index that it was made from. */
let last: { dir: string; index: Buffer; listing: string } | undefined;

/** The paths that git has staged below a folder, from that folder. */
export async function trackedFiles(dir: string): Promise<string[]> {
  return splitNul(await listIndex(dir)).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

/** The entries that name a commit of another repository. */
export async function stagedLinks(dir: string): Promise<{ path: string; commit: string }[]> {
  return [...(await listIndex(dir)).matchAll(LINK_ENTRY)].map(([, commit = '', path = '']) => ({ path, commit }));
}

/** An attempt asks several times, and git is only asked again once the index differs. */
async function listIndex(dir: string): Promise<string> {
  const gitDir = gitDirAround(dir);
  const index = gitDir === undefined ? undefined : readIfPresent(join(gitDir, 'index'));
  if (index && last?.dir === dir && last.index.equals(index)) return last.listing;
  const listing = await git(dir, ['ls-files', '-z', '--stage']);
  if (index) last = { dir, index, listing };
  return listing;
}
