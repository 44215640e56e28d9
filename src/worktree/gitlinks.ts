import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../git/git.ts';
import { stagedLinks } from '../git/index-entries.ts';
import { namesIn } from '../system/read-file.ts';

/** A folder that git tracks only as the id of a commit in another repository. It looks at no file in there. */
export interface Gitlink {
  /** From the top. */
  path: string;
  commit: string;
  /** Its name in `.gitmodules`. A stray link, which `git add` makes of any inner repository, has none. */
  name: string | undefined;
}

/** A link whose folder holds files that no submodule has brought. */
export interface FilledLink {
  path: string;
  isDeclared: boolean;
  isRepository: boolean;
}

/** Those in the index of the checkout whose top is `dir`. */
export async function listGitlinks(dir: string): Promise<Gitlink[]> {
  const entries = await stagedLinks(dir);
  if (entries.length === 0) return [];
  const declared = await tryGit(dir, ['config', '-z', '-f', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  const names = new Map(
    [...declared.out.matchAll(/submodule\.([^\n]+)\.path\n([^\0]+)\0/g)].map(([, name, path]) => [path, name]),
  );
  return entries.map(({ path, commit }) => ({ path, commit, name: names.get(path) }));
}

/** Neither `git add` nor `git clean` sees their files. The folders to `skip` end in a slash. */
export async function filledLinks(dir: string, skip: readonly string[]): Promise<FilledLink[]> {
  return (await listGitlinks(dir))
    .filter(({ path }) => !skip.includes(`${path}/`) && namesIn(join(dir, path)).length > 0)
    .map(({ path, name }) => ({
      path,
      isDeclared: name !== undefined,
      isRepository: existsSync(join(dir, path, '.git')),
    }))
    .filter(({ isDeclared, isRepository }) => !(isDeclared && isRepository));
}

export function describeFilledLink({ path, isDeclared }: FilledLink): string {
  return isDeclared
    ? `${path} is a submodule that is not checked out, so the files in it would not be committed. Move them elsewhere.`
    : `${path} is a git repository of its own, so its files would not be committed. Delete ${path}/.git.`;
}
