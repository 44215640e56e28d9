import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { UserError } from '../problem.ts';
import { send } from '../system/process-tree.ts';
import { boundsOf } from './bounds.ts';
import { isFromBeforeBoot, removeIfStale } from './stale-locks.ts';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** For a call that may wait on the network or on a person. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  bytes: Buffer;
  /** Standard output, less its final line break. */
  out: string;
  error: string;
  /** The file that kept it out, through all its tries. */
  lock?: string;
}

const settings = (...pairs: string[]): string[] => pairs.flatMap((pair) => ['-c', pair]);

/** A reftable has one lock for all refs, and git's own 100 ms are too short for stories that run side by side. */
export const REFTABLE_WAIT_MS = 3000;
/** Housekeeping and remembered resolutions break under parallel worktrees, and `ignoreStat` would hide an agent's edits. */
export const QUIET_GIT = settings(
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
  'core.ignoreStat=false',
  `reftable.lockTimeout=${REFTABLE_WAIT_MS}`,
);
const OWN_CALLS = [
  ...QUIET_GIT,
  // A worktree with relative paths would add an extension to the repository's config.
  ...settings('core.hooksPath=/dev/null', 'submodule.recurse=false', 'worktree.useRelativePaths=false'),
  // An agent's line endings must not keep its work from being saved, nor an encoding hide a commit that has landed.
  ...settings('core.safecrlf=false', 'i18n.logOutputEncoding=UTF-8'),
  '--no-optional-locks',
];

/** Set when storyloop is called from a hook or an alias. They would point every call at one checkout. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|QUARANTINE_PATH)$/;

/** Locks on our refs, our branches and our worktrees. */
const OWN_LOCK = /\/(?:refs\/storyloop\/|refs\/heads\/storyloop\/|worktrees\/storyloop-)/;
const MOST_LOCK_RETRIES = 4;
/** A filter that has stalled must not hold up the run all night. A first checkout of large files may take a while. */
const DEADLINE_MS = 30 * 60_000;

export function userEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.lock) {
    throw new UserError({
      message: `git is locked by ${result.lock}.`,
      fix: 'If no git command is running, remove that file.',
    });
  }
  if (!result.ok) throw new Error(`git ${args.join(' ').slice(0, 200)} failed in ${cwd}: ${result.error}`);
  return result.out;
}

export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  for (let tries = 0; ; tries++) {
    const result = await call(cwd, args, options);
    const locks = result.ok ? undefined : await locksBehind(cwd, result.error);
    if (!locks) return result;
    if (tries === MOST_LOCK_RETRIES) return { ...result, lock: locks.find((lock) => existsSync(lock)) };
    await Promise.all(locks.filter((lock) => OWN_LOCK.test(lock) || isFromBeforeBoot(lock)).map(removeIfStale));
  }
}

/** Undefined if the error is not for a lock that is worth another try. Git does not name that of a reftable. */
async function locksBehind(cwd: string, error: string): Promise<string[] | undefined> {
  const named = /'([^\n]*\.lock)': File exists/.exec(error)?.[1];
  if (named) return OWN_LOCK.test(named) ? [named] : undefined;
  if (!error.includes('cannot lock references')) return undefined;
  const { out } = await call(cwd, ['rev-parse', '--git-common-dir', '--git-dir'], {});
  return [...new Set(out.split('\n').map((gitDir) => resolve(cwd, gitDir, 'reftable', 'tables.list.lock')))];
}

async function call(cwd: string, args: string[], options: GitOptions): Promise<GitResult> {
  const { input, signal, timeoutMs = DEADLINE_MS } = options;
  // In a process group of its own, a call finishes whatever signal ends us. Git, cut short, leaves half a checkout.
  const subprocess = execa('git', ['-C', resolve(cwd), ...OWN_CALLS, ...args], {
    cwd: '/',
    env: { ...userEnvironment(), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...boundsOf(resolve(cwd)), ...options.env },
    extendEnv: false,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    detached: true,
    // Execa's own collecting leaves some 100 KB of garbage for each call, and a sprint makes thousands of calls.
    buffer: false,
    cancelSignal: signal,
    reject: false,
  });
  // Execa's own `timeout` triples what a call leaves in the heap until the next full collection.
  let timedOut = false;
  const deadline = setTimeout(() => {
    timedOut = true;
    subprocess.kill();
  }, timeoutMs);
  // A filter or a signing program that git started would keep the pipes open after git was ended.
  subprocess.once('exit', () => subprocess.killed && subprocess.pid && send(-subprocess.pid, 'SIGTERM'));
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  subprocess.stdout.on('data', (chunk) => stdout.push(chunk));
  subprocess.stderr.on('data', (chunk) => stderr.push(chunk));
  const { failed, shortMessage } = await subprocess;
  clearTimeout(deadline);
  const [bytes, complaint] = [Buffer.concat(stdout), Buffer.concat(stderr)];
  const late = `It did not finish within ${Math.round(timeoutMs / 1000)} s.`;
  return {
    ok: !failed && !timedOut,
    bytes,
    out: bytes.toString().replace(/\n$/, ''),
    error: timedOut ? late : complaint.toString().trim() || (shortMessage ?? ''),
  };
}

/** The items of `-z` output. */
export function splitNul(output: string): string[] {
  return output.split('\0').filter((item) => item !== '');
}

/** Runs a command on any number of paths, each taken as it stands. */
export function gitOnPaths(cwd: string, args: string[], paths: string[]): Promise<string> {
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  return git(cwd, ['--literal-pathspecs', ...args, ...fromInput], { input: paths.join('\0') });
}

/** A file as a checkout of this commit would have it, or undefined if the commit has none. */
export async function fileAt(cwd: string, commit: string, path: string): Promise<Buffer | undefined> {
  const result = await tryGit(cwd, ['cat-file', '--filters', `${commit}:${path}`]);
  return result.ok ? result.bytes : undefined;
}

export async function resolveCommit(cwd: string, name: string): Promise<string | undefined> {
  const result = await tryGit(cwd, ['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`]);
  return result.ok ? result.out : undefined;
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(cwd, ['merge-base', '--is-ancestor', ancestor, descendant])).ok;
}
