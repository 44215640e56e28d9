import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { linksDir, listRuns, type RunPaths, runPaths, runsDir } from '../journal/paths.ts';
import { hasRunner } from '../journal/runner-lock.ts';
import { isLocked } from '../lock.ts';

/**
 * Makes `.storyloop/runs` lead to each stored run, as after a `git clean -x`, and moves the runs that are still there
 * into the store. The links are only for people, so a checkout that cannot be written stops nothing.
 */
export async function linkRuns(projectDir: string): Promise<void> {
  try {
    const links = linksDir(projectDir);
    if (links === runsDir(projectDir)) return;
    for (const name of existsSync(links) ? readdirSync(links) : []) tidyEntry(projectDir, name);
    const runs = listRuns(projectDir);
    const unlinked = runs.filter(({ id }) => !existsSync(join(links, id)));
    if (unlinked.length === 0 || (await isStashed(projectDir, runs.at(-1)?.id))) return;
    mkdirSync(links, { recursive: true, mode: 0o700 });
    writeFileSync(join(links, '.gitignore'), '*\n');
    for (const { id, dir } of unlinked) symlinkSync(relative(realpathSync(links), dir), join(links, id));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === undefined) throw error;
  }
}

function tidyEntry(projectDir: string, name: string): void {
  const [entry, stored] = [join(linksDir(projectDir), name), join(runsDir(projectDir), name)];
  if (!existsSync(entry)) unlinkSync(entry);
  else if (lstatSync(entry).isDirectory() && !existsSync(stored) && !isInUse(runPaths(projectDir, name)))
    moveFolder(entry, stored);
}

/** A controller or a runner would lose the folder from under it, and a copy to another disk would not have its lock. */
function isInUse({ writerLock, attempts }: Pick<RunPaths, 'writerLock' | 'attempts'>): boolean {
  const names = existsSync(attempts) ? readdirSync(attempts) : [];
  return isLocked(writerLock) || names.some((name) => hasRunner(join(attempts, name)));
}

/** Git's folder may be on another disk. The copy gets its name only once it is whole. */
function moveFolder(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  if (statSync(from).dev === statSync(dirname(to)).dev) renameSync(from, to);
  else {
    cpSync(from, `${to}.moving`, { recursive: true });
    renameSync(`${to}.moving`, to);
    rmSync(from, { recursive: true });
  }
}

/** `git stash --all` takes the links along, and `git stash pop` fails if they are back before it. */
async function isStashed(projectDir: string, id: string | undefined): Promise<boolean> {
  const { tryGit } = await import('../git/git.ts');
  return (await tryGit(projectDir, ['cat-file', '-e', `refs/stash^3:./.storyloop/runs/${id}`])).ok;
}
