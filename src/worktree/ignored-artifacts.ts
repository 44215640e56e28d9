import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readIfPresent, statIfPresent } from '../system/read-file.ts';
import { sameBytes, writeWhole } from '../system/write-file.ts';
import type { Versions } from '../text/versions.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { artifactCopies, carriedPaths, listCopies } from './artifact-copies.ts';
import { exactPattern } from './ignores.ts';
import { baseCopies, type Leased } from './worktree.ts';

// Git cannot carry artifacts that it ignores, so they are copied along the way that commits take: from the user's
// checkout to the run's tip, to a worktree, and back. Each such hop keeps a base copy, for a three-way merge.

/** What is needed to carry ignored artifacts. */
export interface Carrier {
  repo: Repository;
  run: RunPaths;
  tracker: Tracker | undefined;
}

/** Paths from the project's folder, in the user's checkout or in a worktree. */
export async function listIgnoredArtifacts(carrier: Carrier, projectDir: string): Promise<string[]> {
  const { repo, tracker } = carrier;
  if (!tracker) return [];
  const { board, storiesDir, planningDir, epicsFiles } = tracker.layout;
  const outermost = (dir: string): string =>
    dirname(dir) !== '.' && tracker.isArtifact(join(dirname(dir), 'any.file')) ? outermost(dirname(dir)) : dir;
  const roots = [board, outermost(storiesDir), outermost(planningDir), ...epicsFiles].map(
    (path) => `:(literal)${path}`,
  );
  const carried = carriedPaths(carrier).map((path) => `--exclude=${exactPattern(repo.prefix + path)}`);
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', ...carried, '--', ...roots];
  const isPlanning = (path: string): boolean =>
    planningDir !== '.' && path.startsWith(`${planningDir}/`) && path.endsWith('.md');
  // Git does not look into a folder that is a link, or a repository of its own.
  const within = (path: string): string[] =>
    statIfPresent(join(projectDir, path))?.isDirectory()
      ? globSync('**', {
          cwd: join(projectDir, path),
          dot: true,
          ignore: ['**/.git/**', '**/.git', '**/node_modules/**'],
        }).map((inner) => join(path, inner))
      : [path];
  return splitNul(await git(projectDir, [...args, ':(exclude,glob)**/node_modules/**']))
    .flatMap(within)
    .filter(
      (path) =>
        !path.endsWith('.DS_Store') && (tracker.isArtifact(path) || epicsFiles.includes(path) || isPlanning(path)),
    );
}

/** Brings in the ignored artifacts that are newer at the run's tip, apart from those that the task has changed. */
export function receiveArtifacts({ run }: Carrier, worktree: Leased): void {
  const { tip } = artifactCopies(run);
  carryFiles({ base: baseCopies(worktree), from: tip, onto: worktree.projectDir }, listCopies(tip));
}

/** Where the ignored artifacts that a task has changed are kept, as its work ref keeps the rest. */
export function keptArtifacts(run: RunPaths, name: string): string {
  return join(run.dir, 'kept', name);
}

export async function keepArtifacts(carrier: Carrier, worktree: Leased): Promise<void> {
  const kept = keptArtifacts(carrier.run, worktree.record.lease.name);
  for (const path of await listIgnoredArtifacts(carrier, worktree.projectDir)) {
    const content = readIfPresent(join(worktree.projectDir, path));
    const last = readIfPresent(join(kept, path)) ?? readIfPresent(join(baseCopies(worktree), path));
    if (content && !sameBytes(content, last)) writeWhole(join(kept, path), content);
  }
}

export function restoreArtifacts({ run }: Carrier, worktree: Leased): void {
  const kept = keptArtifacts(run, worktree.record.lease.name);
  if (existsSync(kept)) cpSync(kept, worktree.projectDir, { recursive: true });
}

export interface Hop {
  base: string;
  from: string;
  onto: string;
}

/** What to write where both sides have changed a file; undefined leaves it for another time. */
export type Resolver = (path: string, versions: Versions) => Buffer | undefined;

/** The stamps of the pairs of files that were alike when last read. An idle run looks at all of them every few seconds. */
const foundEqual = new Map<string, string | undefined>();
/** The coarsest clock of a file system: within it, a file can change again and keep its time. */
const SETTLED_AFTER_MS = 2000;

/** Copies to `onto` what `from` has changed since `base`. It is safe to repeat. */
export function carryFiles(hop: Hop, paths: string[], resolve: Resolver = () => undefined): void {
  for (const path of paths) {
    const [baseFile, fromFile] = [join(hop.base, path), join(hop.from, path)];
    const stamp = stampOf([baseFile, fromFile]);
    if (stamp !== undefined && foundEqual.get(fromFile + baseFile) === stamp) continue;
    const [base, changed] = [readIfPresent(baseFile), readIfPresent(fromFile)];
    if (!changed || sameBytes(changed, base)) {
      foundEqual.set(fromFile + baseFile, stamp);
      continue;
    }
    const onto = readIfPresent(join(hop.onto, path));
    const untouched = !onto || sameBytes(onto, base) || sameBytes(onto, changed);
    const result = untouched ? changed : resolve(path, { base, changed, onto });
    if (!result) continue;
    if (!sameBytes(result, onto)) writeCopy(join(hop.onto, path), result, base !== undefined);
    writeCopy(join(hop.base, path), changed, base !== undefined);
  }
}

function stampOf(files: string[]): string | undefined {
  const stats = files.map((file) => statIfPresent(file));
  if (stats.some((each) => !each || Date.now() - each.mtimeMs < SETTLED_AFTER_MS)) return undefined;
  return stats.map((each) => `${each?.size} ${each?.mtimeMs} ${each?.ctimeMs}`).join();
}

/** A first copy replaces nothing and there may be hundreds, so only a replacement is written atomically. */
function writeCopy(file: string, content: Buffer, replaces: boolean): void {
  if (replaces) {
    writeWhole(file, content);
    return;
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}
