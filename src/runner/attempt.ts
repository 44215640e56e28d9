import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending, Progress } from '../agents/adapter.ts';
import { createReader } from '../agents/adapters.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { takeLock } from '../lock.ts';
import { maskedJson } from '../secrets/secrets.ts';
import { startAwakeClock } from '../system/awake-clock.ts';
import { newMark } from '../system/process-tree.ts';
import { type Exit, supervise } from '../system/supervise.ts';
import { openApprovals } from './approvals.ts';
import { readBlocked } from './blocked.ts';
import { watchSpending } from './budget.ts';
import { hasBegun, replaceFile } from './folder.ts';
import type { Assignment, ExitRecord } from './protocol.ts';
import { openRecorder } from './recorder.ts';
import type { Screen } from './screen.ts';
import { openTui } from './tui.ts';

type EndedBy = ExitRecord['endedBy'];

const TICK_MS = 100;
/** How long a process may live on after its stream has said all that matters. */
const LINGER_MS = 3000;

/**
 * Runs the process and writes its exit record, unless another runner has begun in this folder.
 * `signal` is raised, with the record's `endedBy` as its reason, when the runner is told to go.
 */
export async function runAttempt(assignment: Assignment, screen: Screen, signal: AbortSignal): Promise<void> {
  const { dir, launch } = assignment;
  const unlock = await claim(dir);
  if (!unlock) return;
  if (!hasBegun(dir))
    replaceFile(join(dir, ATTEMPT_FILES.exit), maskedJson(await runAgent(assignment, screen, signal), launch.secrets));
  unlock();
}

async function claim(dir: string): Promise<(() => void) | undefined> {
  // Whoever asks whether the lock is held also holds it, for an instant.
  for (; !hasBegun(dir); await sleep(2)) {
    const unlock = takeLock(join(dir, ATTEMPT_FILES.lock));
    if (unlock) return unlock;
  }
  return undefined;
}

async function runAgent(assignment: Assignment, screen: Screen, dismissal: AbortSignal): Promise<ExitRecord> {
  const { dir, launch } = assignment;
  const reader = createReader(launch.reader);
  const isSpent = watchSpending(assignment, reader);
  const clock = startAwakeClock();
  const approvals = openApprovals(assignment, clock);
  const progress = (): Progress => ({ ...reader.progress(), held: approvals.held() });
  const recorder = openRecorder(assignment, { ...reader, progress }, screen);
  const tui = launch.tui && openTui(launch, launch.tui, clock);
  const startedAt = Date.now();
  const ending = new AbortController();
  let endedBy: EndedBy;
  let fault: Ending | undefined;
  let heardAt = 0;
  let busyAt = 0;

  const end = (reason?: EndedBy): void => {
    if (!ending.signal.aborted) endedBy = reason;
    ending.abort();
  };
  const guarded = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      const reason = `The agent's output could not be kept: ${(error as Error).message}`;
      fault ??= { kind: 'environment', reason, fix: `Make room on the disk that holds ${dir}, then resume.` };
      end();
    }
  };
  const hear = (lines: string[], from: 'stdout' | 'stderr'): void => {
    heardAt = approvals.workingMs();
    guarded(() => recorder.add(lines, from));
  };
  const hearTui = (): void => {
    const lines = tui?.lines() ?? [];
    if (lines.length > 0) hear(lines, 'stdout');
  };
  const reasonToEnd = (): EndedBy => {
    const now = approvals.workingMs();
    const over = reader.isOver();
    if (!over) busyAt = now;
    if (existsSync(join(dir, ATTEMPT_FILES.stop))) return 'stop';
    if (tui ? tui.isDone(over) : now - busyAt >= LINGER_MS) return 'lingering';
    if (!over && isSpent()) return 'budget';
    if (now >= launch.timeoutMs) return over ? 'lingering' : 'timeout';
    return !over && now - heardAt >= (launch.stallMs ?? Infinity) ? 'stall' : undefined;
  };
  const check = (): void => {
    const reason = reasonToEnd();
    if (reason) end(reason);
  };

  const dismissed = (): void => end(dismissal.reason);
  dismissal.addEventListener('abort', dismissed);
  if (dismissal.aborted) dismissed();
  const mark = launch.mark ?? newMark();
  replaceFile(join(dir, ATTEMPT_FILES.begun), mark);
  check();
  const ticker = setInterval(() => {
    hearTui();
    guarded(recorder.flush);
    check();
    if (!ending.signal.aborted) approvals.look();
  }, TICK_MS);
  const { code, signal, failure }: Exit = ending.signal.aborted
    ? { code: null, signal: null }
    : await supervise({
        ...launch,
        ...tui?.supervision,
        mark,
        signal: ending.signal,
        onLines: hear,
        onEnding: end,
      });
  clearInterval(ticker);
  clock.stop();
  approvals.close();
  dismissal.removeEventListener('abort', dismissed);
  hearTui();

  if (failure) {
    fault = {
      kind: 'environment',
      reason: failure,
      fix: 'Check that the program is installed and on PATH, then resume.',
    };
    guarded(() => recorder.add([failure], 'stderr'));
  }
  guarded(recorder.close);
  const exit = { code, signal, stderrTail: recorder.stderrTail() };
  const report = reader.report(exit);
  const quit = endedBy === undefined && exit.stderrTail.trim() === '';
  report.ending = fault ?? (await tui?.failedStart(quit)) ?? report.ending;
  return {
    ...exit,
    startedAt,
    endedAt: Date.now(),
    awakeMs: approvals.workingMs(),
    endedBy,
    blocked: readBlocked(launch),
    report,
  };
}
