import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Repository } from '../git/repository.ts';
import { listRuns, safeName } from '../journal/paths.ts';
import { storeDir } from '../journal/store.ts';
import { gitDirOf, pointedAt } from '../system/git-folder.ts';
import { namesIn, readRecord } from '../system/read-file.ts';
import { writeRecord, writeWhole } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import type { Lease, Worktree, WorktreeRecord } from './worktree.ts';
import { recordFile } from './worktree.ts';
/** Where a project's worktrees are. The project records it, since a folder's name says nothing once the project has moved. */
export interface PoolFolder {
  dir: string;
  /** Git names its own folder after a worktree's, and this part of the name tells ours from other pools'. */
  tag: string;
}

export function findPoolFolder(repo: Repository): PoolFolder {
  const home = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'storyloop');
  const project = join(repo.top, repo.prefix);
  const file = join(storeDir(resolve(project)), 'worktrees.json');
  const recorded = readRecord<PoolFolder>(file) ?? unrecorded(repo);
  // The home folder may have moved too.
  const found = recorded && (existsSync(recorded.dir) ? recorded.dir : join(home, basename(recorded.dir)));
  const kept = found && !servesAnother(found, repo) ? found : undefined;
  const wanted = kept ?? vacant(join(home, `${safeName(basename(project))}-${sha256(project).slice(0, 8)}`), repo);
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  const dir = realpathSync(wanted);
  const folder = { dir, tag: (kept && recorded?.tag) || sha256(dir).slice(0, 6) };
  if (JSON.stringify(folder) !== JSON.stringify(readRecord(file))) writeRecord(file, folder);
  return folder;
}

/** 0.1.0 kept no record. Its pool is the one, among those that git knows, that holds the work of one of our runs. */
function unrecorded({ top, prefix, commonDir }: Repository): PoolFolder | undefined {
  const runs = new Set(listRuns(resolve(top, prefix)).map(({ id }) => id));
  return namesIn(join(commonDir, 'worktrees'))
    .flatMap((name) => {
      const tag = /^storyloop-(\w+)-\d+$/.exec(name)?.[1];
      const pointer = pointedAt(join(commonDir, 'worktrees', name, 'gitdir'));
      return tag && pointer ? { dir: dirname(dirname(pointer)), tag } : [];
    })
    .find(({ dir }) => leasesIn(dir).some(({ run }) => runs.has(run)));
}

/** A copy of a project has the record too, while the worktrees still belong to the original. */
function servesAnother(dir: string, { commonDir }: Repository): boolean {
  return namesIn(dir)
    .map((name) => gitDirOf(join(dir, name)))
    .some(
      (gitDir) =>
        /\/worktrees\/[^/]+$/.test(gitDir) &&
        existsSync(gitDir) &&
        !realpathSync(gitDir).startsWith(`${realpathSync(commonDir)}/`),
    );
}

/** A pool folder that is not in use. A project that was at this path before may still have work in `dir`. */
function vacant(dir: string, repo: Repository): string {
  return leasesIn(dir).length > 0 || servesAnother(dir, repo) ? `${dir}-${randomUUID().slice(0, 8)}` : dir;
}

function leasesIn(dir: string): Lease[] {
  return namesIn(dir).flatMap(
    (name) => readRecord<WorktreeRecord>(recordFile({ metaDir: join(dir, name) }))?.lease ?? [],
  );
}

/** A worktree and its git folder name each other by their whole paths, which a move of either one outdates. */
export function reconnect({ dir, adminDir }: Worktree): void {
  const former = pointedAt(join(dir, '.git'), 'gitdir:');
  if (!former || basename(former) !== basename(adminDir) || !existsSync(adminDir)) return;
  if (pointedAt(join(adminDir, 'gitdir')) !== join(dir, '.git')) writeWhole(join(adminDir, 'gitdir'), `${dir}/.git\n`);
  if (existsSync(former)) return;
  const hasSubmodules = existsSync(join(adminDir, 'modules'));
  const inner = hasSubmodules ? globSync('*/**/.git', { cwd: dir, dot: true, ignore: ['**/node_modules/**'] }) : [];
  for (const file of [...inner, '.git'].map((path) => join(dir, path))) {
    const target = pointedAt(file, 'gitdir:');
    if (target?.startsWith(former)) writeWhole(file, `gitdir: ${adminDir}${target.slice(former.length)}\n`);
  }
}
