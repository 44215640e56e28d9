import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../../agents/adapter.ts';
import type { ExitRecord } from './job.ts';

/** The files of an attempt's folder through which the runner and everyone else talk. */
export const FILES = {
  /** Held by the runner from before `begun` exists until after `exit` does. */
  lock: 'runner.lock',
  /** Made before the agent starts, and only once. It holds the mark of the agent's processes. */
  begun: 'begun',
  stop: 'stop',
  stream: 'stream.jsonl',
  output: 'output.log',
  progress: 'progress.json',
  exit: 'exit.json',
} as const;

export function hasBegun(dir: string): boolean {
  return existsSync(join(dir, FILES.begun));
}

/** Asks the attempt's runner to end it. If none has begun yet, the agent will not be started. */
export function requestStop(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dir, FILES.stop), '');
}

export function readProgress(dir: string): Progress | undefined {
  return readRecord(join(dir, FILES.progress));
}

export function readExit(dir: string): ExitRecord | undefined {
  return readRecord(join(dir, FILES.exit));
}

/** A reader sees the old text or the new, also after a power cut. The runner is the only writer. */
export function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

function readRecord<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
