import { mask } from '../secrets/secrets.ts';
import { plain } from '../text/plain.ts';
import { startAwakeClock } from './awake-clock.ts';
import { startExcerpt } from './excerpt.ts';
import { openLog } from './log-file.ts';
import { newMark } from './process-tree.ts';
import { supervise } from './supervise.ts';

export interface ShellOptions {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  /** Of awake time. */
  timeoutMs: number;
  secrets: string[];
  signal?: AbortSignal;
  /** The output is appended to it. If that fails, the command is ended and the error thrown. */
  logFile?: string;
  input?: string;
}

export interface ShellResult {
  ok: boolean;
  code: number | null;
  timedOut: boolean;
  /** The head and tail of both streams, masked and free of terminal escapes. */
  output: string;
}

const HEAD_SIZE = 8 * 1024;
const TAIL_SIZE = 24 * 1024;
const TICK_MS = 200;

/** Runs a command line through `sh`, or an argument list directly. Nothing that it starts outlives it, or us. */
export async function runShell(command: string | string[], options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, input, secrets, signal } = options;
  if (signal?.aborted) return { ok: false, code: null, timedOut: false, output: '' };

  const ending = new AbortController();
  const end = (): void => ending.abort();
  const output = collectOutput(options, end);
  const clock = startAwakeClock();
  let timedOut = false;
  const ticker = setInterval(() => {
    output.flush();
    timedOut = clock.elapsed() >= options.timeoutMs;
    if (timedOut) end();
  }, TICK_MS);
  const stopWatching = (): void => {
    clearInterval(ticker);
    clock.stop();
    signal?.removeEventListener('abort', end);
  };
  signal?.addEventListener('abort', end);

  const { code, failure } = await supervise({
    argv: typeof command === 'string' ? ['/bin/sh', '-c', command] : command,
    cwd,
    env,
    input,
    secrets,
    mark: newMark(),
    signal: ending.signal,
    onLines: output.add,
    onEnding: stopWatching,
  });
  stopWatching();
  if (failure) output.add([failure]);
  return { ok: code === 0 && !ending.signal.aborted, code, timedOut, output: output.close() };
}

interface Output {
  add(lines: string[]): void;
  flush(): void;
  close(): string;
}

function collectOutput({ logFile, secrets }: ShellOptions, onFault: () => void): Output {
  const log = logFile === undefined ? undefined : openLog(logFile);
  const excerpt = startExcerpt(HEAD_SIZE, TAIL_SIZE);
  let head = '';
  let fault: unknown;
  const guarded = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      fault ??= error;
      onFault();
    }
  };
  return {
    add(lines: string[]): void {
      if (lines.length === 0) return;
      // Masked again: a colour code in the middle of a secret hid it the first time.
      const text = mask(plain(`${lines.join('\n')}\n`), secrets);
      head += excerpt.add(text);
      guarded(() => log?.write(text));
    },
    flush: () => guarded(() => log?.flush()),
    close(): string {
      if (fault) throw fault;
      log?.close();
      return head + excerpt.rest();
    },
  };
}
