import { spawn } from 'node:child_process';
import { removeIfStale } from './stale-locks.ts';

export interface GitOptions {
  input?: string;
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
}

/** Housekeeping and remembered resolutions are the user's affair, and break under parallel worktrees. */
export const QUIET_GIT = ['gc.auto=0', 'maintenance.auto=false', 'rerere.enabled=false'].flatMap((c) => ['-c', c]);
const OWN_CALLS = [
  ...QUIET_GIT,
  '-c',
  'core.hooksPath=/dev/null',
  '-c',
  'submodule.recurse=false',
  '--no-optional-locks',
];

/** Set when storyloop is called from a hook or an alias. They would point every call at one checkout. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE)$/;

/** Locks on our refs, our branches and our worktrees. */
const OWN_LOCK =
  /'([^\n]*\/(?:refs\/storyloop\/|refs\/heads\/storyloop\/|worktrees\/storyloop-)[^\n]*\.lock)': File exists/;
const MOST_STALE_LOCKS = 4;

export function userEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

let environment: Record<string, string> | undefined;

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (!result.ok) throw new Error(`git ${args.join(' ').slice(0, 200)} failed in ${cwd}: ${result.error}`);
  return result.out;
}

export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  for (let removed = 0; ; removed++) {
    const result = await call(cwd, args, options);
    const lock = result.ok ? undefined : OWN_LOCK.exec(result.error)?.[1];
    if (lock === undefined || removed === MOST_STALE_LOCKS) return result;
    await removeIfStale(lock);
  }
}

/** Not through execa, which doubles the cost of a call, and a story makes dozens between one agent and the next. */
function call(cwd: string, args: string[], { input, env, timeoutMs, signal }: GitOptions): Promise<GitResult> {
  environment ??= { ...userEnvironment(), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };
  const child = spawn('git', [...OWN_CALLS, ...args], {
    cwd,
    env: { ...environment, ...env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    timeout: timeoutMs,
    signal,
    // In a group of its own, git finishes what it began whatever signal ends us. Cut short, it leaves half a checkout.
    detached: true,
  });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
  // Git may fail before it has read its input.
  child.stdin?.on('error', () => {}).end(input);
  return new Promise((resolve) => {
    const end = (ok: boolean, cause: string): void => {
      const bytes = Buffer.concat(stdout);
      resolve({
        ok,
        bytes,
        out: bytes.toString().replace(/\n$/, ''),
        error: Buffer.concat(stderr).toString().trim() || cause,
      });
    };
    child.on('error', (error) => end(false, error.message));
    child.on('close', (code) => end(code === 0, `It exited with ${code}.`));
    // What git started, such as a signer, may hold the pipes open.
    child.on('exit', (_, killedBy) => killedBy && end(false, `It was ended by ${killedBy}.`));
  });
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
