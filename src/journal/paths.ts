import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AttemptStart } from '../core/events.ts';
import { UserError } from '../problem.ts';
import { lstatIfPresent } from '../system/read-file.ts';
import { didYouMean } from '../text/suggest.ts';
import { currentAmong } from './current.ts';
import { FORMAT } from './format.ts';
import { runNumber } from './run-number.ts';
import { storeDir } from './store.ts';

/** Where one run keeps its files. */
export interface RunPaths {
  id: string;
  projectDir: string;
  dir: string;
  journal: string;
  definition: string;
  stateDocument: string;
  /** Locked by whoever may write the journal. */
  writerLock: string;
  /** Locked as well by a controller of this format, which tells it from an older one. */
  formatLock: string;
  inbox: string;
  sharedBudget: string;
  attempts: string;
}

export function runsDir(projectDir: string): string {
  return join(storeDir(projectDir), 'runs');
}

export function inferredNeedsFile(projectDir: string): string {
  return join(storeDir(projectDir), 'inferred-needs.json');
}

/** Where people look for runs. It holds a link to each, and the folders themselves of those that 0.1.0 has stored. */
export function linksDir(projectDir: string): string {
  return join(projectDir, '.storyloop', 'runs');
}

/** A run in a subfolder is not listed, and so never the latest. */
export function runPaths(projectDir: string, id: string, subfolder = ''): RunPaths {
  const [stored, unmoved] = [join(runsDir(projectDir), subfolder, id), join(linksDir(projectDir), subfolder, id)];
  const dir = !existsSync(stored) && lstatIfPresent(unmoved)?.isDirectory() ? unmoved : stored;
  return {
    id,
    projectDir,
    dir,
    journal: join(dir, 'journal.jsonl'),
    definition: join(dir, 'definition.json'),
    stateDocument: join(dir, 'state.md'),
    writerLock: join(dir, 'writer'),
    formatLock: join(dir, `writer-${FORMAT}`),
    inbox: join(dir, 'inbox'),
    sharedBudget: join(dir, 'budget.json'),
    attempts: join(dir, 'attempts'),
  };
}

/** A query is work of storyloop's own. A run's id starts with its number, and a query's with its name. */
export function isQuery(id: string): boolean {
  return /^[a-z]+-\d{8}-\d{6}$/.test(id);
}

/** Oldest first. A folder with no journal is a run that never got past its checks. */
export function listRuns(projectDir: string): RunPaths[] {
  return listRunFolders(projectDir).filter((run) => existsSync(run.journal));
}

export function listRunFolders(projectDir: string): RunPaths[] {
  const names = [runsDir(projectDir), linksDir(projectDir)].flatMap((dir) => (existsSync(dir) ? readdirSync(dir) : []));
  return [...new Set(names)]
    .filter((name) => /^\d+(-\d+)*$/.test(name))
    .sort((a, b) => runNumber(a) - runNumber(b))
    .map((id) => runPaths(projectDir, id))
    .filter(({ dir }) => existsSync(dir));
}

/** The run with this id or number, or else the current one, of the nearest project at or above `cwd`. */
export function findRun(cwd: string, id?: string): RunPaths {
  const runs = listRuns(findRunsHome(cwd));
  const run =
    id === undefined ? currentAmong(runs)[0] : runs.find((each) => each.id === id || each.id.startsWith(`${id}-`));
  if (run) return run;
  if (id === undefined) throw new UserError({ message: 'This project has no run yet.', fix: 'storyloop run' });
  const ids = runs.map((each) => each.id);
  throw new UserError({ message: `There is no run "${id}".${didYouMean(id, ids)}`, fix: 'storyloop status --list' });
}

/** The runs that a command can reach without naming one. */
export function currentRuns(cwd: string): RunPaths[] {
  return currentAmong(listRuns(findRunsHome(cwd)));
}

export function findRunsHome(cwd: string): string {
  for (let dir = cwd; ; dir = dirname(dir)) {
    if (existsSync(runsDir(dir)) || existsSync(linksDir(dir))) return dir;
    if (existsSync(join(dir, '.git')) || dir === dirname(dir)) return cwd;
  }
}

export function attemptDir(run: RunPaths, { id, task, step }: Pick<AttemptStart, 'id' | 'task' | 'step'>): string {
  return join(run.attempts, `${String(id).padStart(4, '0')}-${safeName(task)}-${safeName(step)}`);
}

/** A key as a file or ref name: itself where it can be, and never the same for two keys. */
export function safeName(key: string): string {
  const cleaned = key.replace(/[^\p{L}\p{N}\p{M}·_.-]|\.{2,}|^[.-]|\.(lock)?$/gu, '_');
  if (cleaned === key && Buffer.byteLength(key) <= 150) return key;
  return `${[...cleaned].slice(0, 36).join('')}-${createHash('sha256').update(key).digest('hex').slice(0, 8)}`;
}
