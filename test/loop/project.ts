import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { UserError } from '../../src/problem.ts';

/** A folder with these files, removed when the test ends. */
export function project(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'storyloop é '));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  write(dir, files);
  return dir;
}

export function write(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** The problems that an action is refused with, as `file:line: message | fix`. */
export async function refusal(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.problems.map(({ file, line, message, fix }) => `${file}:${line}: ${message} | ${fix}`);
  }
  throw new Error('It was not refused.');
}
