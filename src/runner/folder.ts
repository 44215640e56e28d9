import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallVerdict, Progress } from '../agents/adapter.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { readRecord } from '../system/read-file.ts';
import type { ExitRecord } from './protocol.ts';

export function hasBegun(dir: string): boolean {
  return existsSync(join(dir, ATTEMPT_FILES.begun));
}

/** Asks the attempt's runner to end it. If none has begun yet, the agent will not be started. */
export function requestStop(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dir, ATTEMPT_FILES.stop), '');
}

export function readProgress(dir: string): Progress | undefined {
  return readRecord(join(dir, ATTEMPT_FILES.progress));
}

export function readExit(dir: string): ExitRecord | undefined {
  return readRecord(join(dir, ATTEMPT_FILES.exit));
}

/**
 * A reader sees the old text or the new, also after a power cut. Each file must have only one writer, as the temporary
 * name is fixed.
 */
export function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

export function readVerdicts(dir: string): Record<string, CallVerdict> {
  return readRecord(join(dir, ATTEMPT_FILES.verdicts)) ?? {};
}
