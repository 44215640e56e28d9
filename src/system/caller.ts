// Node starts a program by forking itself, which holds up its one thread for longer than most git calls take, and a
// story makes some fifty of those. So they are started by small shells that stay, each making one call at a time.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { startAwakeClock } from './awake-clock.ts';
import { send } from './process-tree.ts';

export interface Call {
  argv: string[];
  /** Added to the caller's environment. The names are our own text. */
  env?: Record<string, string>;
  input?: string;
  /** Of awake time. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Answer {
  /** Undefined if the shell itself was ended, or could not start. */
  code?: number;
  timedOut: boolean;
  stdout: Buffer;
  stderr: string;
}

export type Caller = (call: Call) => Promise<Answer>;

interface Shell {
  child: ChildProcessWithoutNullStreams;
  isGone: boolean;
  onGone?(reason: string): void;
}

const TICK_MS = 200;
const CODE_DIGITS = 3;

export function openCaller(env: Record<string, string>): Caller {
  let idle: Shell[] = [];
  return async (call) => {
    idle = idle.filter(({ isGone }) => !isGone);
    const shell = idle.pop() ?? startShell(env);
    const answer = await callThrough(shell, call);
    idle.push(shell);
    return answer;
  };
}

/** It ends with its input, and so with us. */
function startShell(env: Record<string, string>): Shell {
  // In a group of its own, a call finishes whatever signal ends us. Git, cut short, leaves half a checkout.
  const child = spawn('/bin/sh', [], { cwd: '/', env, detached: true });
  const shell: Shell = { child, isGone: false };
  const gone = (reason: string): void => {
    shell.isGone = true;
    shell.onGone?.(reason);
  };
  child.on('error', ({ message }) => gone(message));
  child.on('exit', (code, signal) => gone(`Its shell was ended by ${signal ?? code}.`)).unref();
  for (const pipe of child.stdio) (pipe as Socket).on('error', () => {}).unref();
  // A SIGTERM to the group ends the call alone.
  child.stdin.write('set +eux; trap : TERM\n');
  return shell;
}

async function callThrough(shell: Shell, call: Call): Promise<Answer> {
  const { pid, stdin, stdout, stderr } = shell.child;
  const clock = startAwakeClock();
  let timedOut = false;
  // This is also what keeps us alive until the answer.
  const ticker = setInterval(() => {
    timedOut = clock.elapsed() >= call.timeoutMs;
    if (pid && (timedOut || call.signal?.aborted)) send(-pid, 'SIGTERM');
  }, TICK_MS);
  const mark = randomUUID();
  // With the braces, a line that our death cuts short is not run.
  stdin.write(`{ ${commandLine(call)}; }; printf '%0${CODE_DIGITS}d${mark}' $? >&2; printf %s ${mark}\n`);
  const answer = await new Promise<Omit<Answer, 'timedOut'>>((resolve) => {
    shell.onGone = (reason) => resolve({ stdout: Buffer.alloc(0), stderr: reason });
    void Promise.all([readUpTo(mark, stdout), readUpTo(mark, stderr)]).then(([printed, complaint]) => {
      const text = complaint.toString();
      resolve({ code: Number(text.slice(-CODE_DIGITS)), stdout: printed, stderr: text.slice(0, -CODE_DIGITS) });
    });
  });
  shell.onGone = undefined;
  clearInterval(ticker);
  clock.stop();
  return { ...answer, timedOut };
}

function commandLine({ argv, env = {}, input }: Call): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
  const command = [...variables, ...argv.map(quoted)].join(' ');
  if (input === undefined) return `${command} </dev/null`;
  // No word of a shell can hold a NUL.
  const parts = input.split('\0');
  return `printf '${parts.map(() => '%s').join('\\000')}' ${parts.map(quoted).join(' ')} | ${command}`;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

function readUpTo(mark: string, stream: Readable): Promise<Buffer> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let overlap: Buffer = Buffer.alloc(0);
    stream.on('data', function take(chunk: Buffer): void {
      chunks.push(chunk);
      const recent = Buffer.concat([overlap, chunk]);
      overlap = recent.subarray(-mark.length);
      if (!recent.includes(mark)) return;
      stream.off('data', take);
      const all = Buffer.concat(chunks);
      resolve(all.subarray(0, all.lastIndexOf(mark)));
    });
  });
}
