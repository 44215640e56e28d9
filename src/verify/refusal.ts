import { bullets } from '../gates/evidence.ts';
import { formatDuration } from '../text/duration.ts';
import { commandLine } from './commands.ts';
import type { KnownFailures } from './known-failures.ts';
import { failingTests, newFailures } from './known-failures.ts';
import type { RetriedRun } from './results.ts';
import { isCommandResult } from './results.ts';
import { describeFailure } from './run-command.ts';

/** Why a tree has not passed. `blocked` is for what no agent can mend. */
export interface Refusal {
  evidence: string;
  blocked?: boolean;
}

const MOST_TESTS_NAMED = 50;

export function refusalFor(
  { failure, busyPort }: RetriedRun,
  known: KnownFailures,
  { withinMs, timeoutMs }: { withinMs: number | undefined; timeoutMs: number },
): Refusal {
  if (!isCommandResult(failure)) return { evidence: failure?.message ?? '' };
  if (failure.timedOut && withinMs !== undefined) {
    const hang = `\`${commandLine(failure.command)}\` hangs with the work that landed meanwhile: it was ended after ${formatDuration(withinMs)}, and each side alone takes far less.`;
    return { evidence: `${hang}\n${failure.output}` };
  }
  const told = describeFailure(failure.command, failure, timeoutMs);
  if (busyPort) {
    return {
      blocked: true,
      evidence: `The checks need port ${busyPort}, and another program holds it. End that program, then retry.\n${told}`,
    };
  }
  const fresh = failingTests(known).length > 0 ? (newFailures(failure, known) ?? []) : [];
  const which = `\n\nSome tests failed before this work began, and may go on failing. These must pass:\n${bullets(fresh.slice(0, MOST_TESTS_NAMED))}`;
  const { kind } = failure.command;
  return {
    evidence: `${kind === 'test' ? 'The tests fail' : `The ${kind} check fails`}: ${told}${fresh.length > 0 ? which : ''}`,
  };
}
