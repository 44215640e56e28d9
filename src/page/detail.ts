import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt, Task } from '../core/state.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { formatBytes } from '../limits.ts';
import type { Report } from '../report/model.ts';
import { plain } from '../text/plain.ts';
import { checksIn } from '../views/attempt-log.ts';
import type { Changes } from './changes.ts';
import type { AttemptDetail, TaskDetail } from './model.ts';

/** The most that is shown of each of an attempt's texts. */
export const TEXT_LIMIT = 200 * 1024;

/** Reads the verdict on an attempt, and none of its long texts. */
export function readVerdict(run: RunPaths, attempt: Attempt): AttemptDetail {
  const outcome = attempt.end?.outcome;
  // The record is whole only once the journal has the attempt's end.
  const checks = outcome ? checksIn(attemptDir(run, attempt)) : [];
  return {
    checks: checks.map((check) => ({ ...check, evidence: check.evidence && plain(check.evidence) })),
    reason: outcome && 'reason' in outcome ? plain(outcome.reason) : undefined,
    result: outcome?.kind === 'passed' ? JSON.stringify(outcome.output, undefined, 2) : undefined,
  };
}

export async function readDetail(
  run: RunPaths,
  attempt: Attempt,
  changes: Changes,
  limit = TEXT_LIMIT,
): Promise<AttemptDetail> {
  // These were masked as they were written.
  const read = (name: string): string | undefined => readEnds(join(attemptDir(run, attempt), name), limit);
  return {
    ...readVerdict(run, attempt),
    prompt: read(ATTEMPT_FILES.prompt),
    transcript: read(ATTEMPT_FILES.output),
    tests: read(ATTEMPT_FILES.checks),
    change: await changes.ofAttempt(attempt.id),
  };
}

export async function readTaskDetail({ stories, tasks }: Report, task: Task, changes: Changes): Promise<TaskDetail> {
  return {
    report: [...stories, ...tasks].find(({ key }) => key === task.plan.key),
    change: await changes.ofTask(task),
  };
}

/** A file of any size: all of it, or else its start and, mostly, its end. */
function readEnds(file: string, limit: number): string | undefined {
  if (!existsSync(file)) return undefined;
  const fd = openSync(file, 'r');
  const read = (position: number, length: number): string => {
    const buffer = Buffer.alloc(length);
    return plain(buffer.toString('utf8', 0, readSync(fd, buffer, 0, length, position)));
  };
  try {
    const { size } = fstatSync(fd);
    if (size <= limit) return read(0, size);
    const head = Math.floor(limit / 4);
    const note = `[${formatBytes(size - limit)} left out. All of it is in ${file}]`;
    return `${read(0, head)}\n\n${note}\n\n${read(size - limit + head, limit - head)}`;
  } finally {
    closeSync(fd);
  }
}
