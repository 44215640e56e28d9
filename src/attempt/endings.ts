import type { Outcome } from '../core/events.ts';
import type { Evidence, Json } from '../core/terms.ts';
import type { Judged } from '../gates/check.ts';
import type { Step } from '../loop/loop.ts';
import { readProgress } from '../runner/folder.ts';
import type { ExitRecord } from '../runner/protocol.ts';
import { formatDuration } from '../text/duration.ts';
import { sha256 } from '../text/hash.ts';
import type { ActiveAttempt, Ended } from './active.ts';

export const STOPPED = { kind: 'interrupted', reason: 'It was stopped.' } as const;
const OVER_BUDGET: Outcome = { kind: 'interrupted', reason: 'The budget ran out.' };

/** The outcome that the way a process ended settles by itself. Undefined leaves it to the gate. */
export function outcomeOfExit(exit: ExitRecord | undefined, step: Step, stallMs: number): Outcome | undefined {
  if (!exit) return { kind: 'interrupted', reason: 'Its pane went away, as in a reboot.' };
  const { ending } = exit.report;
  if (exit.endedBy === 'stop') return STOPPED;
  if (exit.endedBy === 'hangup') return { kind: 'interrupted', reason: 'Its pane was closed.' };
  if (exit.blocked !== undefined)
    return { kind: 'blocked', reason: exit.blocked.trim() || 'It is blocked, and did not say why.' };
  if (ending.kind === 'usage limit' || ending.kind === 'transient' || ending.kind === 'environment') return ending;
  if (exit.endedBy === 'timeout') {
    return {
      kind: 'timed out',
      reason: `${step.id} did not finish within its timeout of ${formatDuration(step.timeoutMs)}.`,
    };
  }
  if (exit.endedBy === 'stall') {
    return { kind: 'timed out', reason: `The agent was silent for ${formatDuration(stallMs)}, and was ended.` };
  }
  if (exit.endedBy === 'budget') return OVER_BUDGET;
  switch (ending.kind) {
    case 'finished':
      return undefined;
    case 'over budget':
      return OVER_BUDGET;
    case 'session lost':
      return { kind: 'interrupted', reason: 'Its session could not be resumed.' };
    case 'crashed':
      // For a command, a bad exit code is the verdict, and what a repair step is there for.
      if (step.kind !== 'command') return { kind: 'crashed', reason: `The agent crashed: ${ending.reason}` };
      return {
        kind: 'gate failed',
        reason: `\`${step.run}\` failed: ${ending.reason}\n${exit.report.text ?? ''}`.trim(),
      };
  }
}

/**
 * Adds a signature to the crash of an agent that had no reply from its model and changed no file, so that the core can
 * match it with other such crashes.
 */
export function signEarlyCrash(outcome: Outcome, exit: ExitRecord | undefined, task: string): Outcome {
  // One that was killed from outside says nothing about the agent.
  if (outcome.kind !== 'crashed' || !exit || exit.report.usage.tokens > 0 || exit.signal === 'SIGKILL') return outcome;
  // Ids, times and paths differ from one attempt to the next.
  const words = outcome.reason.replaceAll(task, '').split(/\s+/);
  const lasting = words.filter((word) => word.length <= 4 || !/[\d/]/.test(word));
  return { ...outcome, signature: sha256(lasting.join(' ')).slice(0, 12) };
}

function canResume(exit: ExitRecord | undefined): boolean {
  const ending = exit?.report.ending;
  return ending?.kind !== 'session lost' && !(ending?.kind === 'crashed' && ending.spoiled);
}

export function outcomeOfChecks(checks: Judged[], output?: Json): Outcome {
  const verdicts = checks.map(({ verdict }) => verdict);
  const failures = verdicts.filter((verdict) => !verdict.ok);
  if (failures.length === 0) {
    const remarks = verdicts.flatMap((verdict) => (verdict.ok && verdict.remarks) || []);
    const unchecked = verdicts.some((verdict) => verdict.ok && verdict.deferred) || undefined;
    return { kind: 'passed', output, remarks: remarks.length > 0 ? remarks : undefined, unchecked };
  }
  const blocked = failures.find((failure) => failure.blocked);
  if (blocked) return { kind: 'blocked', reason: blocked.evidence };
  const reason = failures.map(({ evidence }) => evidence).join('\n\n');
  if (failures.some(({ ofBase }) => ofBase)) return { kind: 'no base', reason, unjudged: true };
  const told = (reader: keyof Evidence): string | undefined =>
    failures.some((failure) => failure[reader] !== undefined)
      ? failures
          .map((failure) => failure[reader] ?? failure.evidence)
          .filter(Boolean)
          .join('\n\n')
      : undefined;
  return { kind: 'gate failed', reason, forRepair: told('forRepair'), afterRepair: told('afterRepair') };
}

/** What an attempt has used, and the session that the next one can resume. */
export function usageOf(
  { attempt, dir }: Pick<ActiveAttempt, 'attempt' | 'dir'>,
  exit: ExitRecord | undefined,
): Omit<Ended, 'outcome'> {
  const known = exit?.report ?? readProgress(dir);
  return {
    ms: exit?.awakeMs,
    usage: known?.usage,
    weekly: known?.weekly,
    session: canResume(exit) ? (known?.session ?? attempt.resume) : undefined,
  };
}
