import { pauseFor } from '../system/pause.ts';
import { someOf } from '../text/lists.ts';
import { busyPortsIn, UNNAMED_PORT, waitForPort } from './busy-port.ts';
import { commandLine, isAmong } from './commands.ts';
import type { CheckRun, CommandResult, RetriedRun } from './results.ts';
import { isCommandResult, onlyFailures } from './results.ts';
import type { CheckRequest } from './run-checks.ts';
import { runChecks } from './run-checks.ts';
import type { ShellContext } from './run-command.ts';
import type { Verifier } from './verifier.ts';
import { serializeChecks } from './verifier.ts';

/** The most runs of the checks while each fails in another way than the one before. */
const MOST_RUNS = 3;
/** The pauses before each retry after a busy port. There are several, as an agent's own tests may take the port again. */
const PORT_PAUSES_MS = [0, 1000, 2000, 4000, 8000];
/** A port whose number is unknown cannot be watched, so these pauses must outlast an agent's run of the tests. */
const BLIND_PAUSES_MS = [1000, 4000, 10_000, 30_000, 75_000];
/** `checkAll` waits only this long for a port. Before a run, the user's own server is likely to hold it, and will not let go. */
const PORT_WAIT_MS = 20_000;

/** Runs the checks until they pass, or until a failure has repeated with no other checks beside it. */
export async function checkWithRetries(
  verifier: Verifier,
  request: CheckRequest,
  shell: ShellContext,
): Promise<RetriedRun> {
  const first = await runChecks(verifier, request, shell);
  let [previous, last]: [CheckRun | undefined, CheckRun] = [undefined, first];
  let [runs, waits] = [1, 0];
  while (isCommandResult(last.failure) && !shell.signal?.aborted) {
    const [port] = newlyBusyPorts(verifier, last.failure);
    const pause = port === undefined ? undefined : (port === UNNAMED_PORT ? BLIND_PAUSES_MS : PORT_PAUSES_MS)[waits++];
    if (pause !== undefined) await pauseFor(pause, shell.signal);
    else if (runs++ >= MOST_RUNS || isSameFailure(previous?.failure, last.failure)) break;
    if (port && !(await waitForPort(port, verifier.workspace.config.verifyTimeoutMs, shell.signal))) {
      return { ...last, flakes: [], busyPort: shell.signal?.aborted ? undefined : port };
    }
    [previous, last] = [last, await runChecks(verifier, { ...request, alone: true }, shell)];
  }
  if (last.failure || !isCommandResult(first.failure)) return { ...last, flakes: [] };
  if (first.overlapped) serializeChecks(verifier);
  return { ...last, flakes: [describeFlake(first.failure, last.results, first.overlapped)] };
}

/** A test may print such an error whenever it runs, as one of a server's own error handling does. */
function newlyBusyPorts({ baseline }: Verifier, { output }: CommandResult): number[] {
  return busyPortsIn(output).filter((port) => !baseline?.busyPorts.includes(port));
}

function isSameFailure(earlier: CheckRun['failure'], now: CommandResult): boolean {
  if (!isCommandResult(earlier) || !isAmong([earlier.command], now.command)) return false;
  // A collision on a port says nothing about the tests that it failed.
  if (busyPortsIn(earlier.output).length !== busyPortsIn(now.output).length) return false;
  const [failedBefore, failed] = [new Set(onlyFailures(earlier)), onlyFailures(now)];
  return !failed || failed.every((id) => failedBefore.has(id));
}

/** Runs every check whether or not another fails, and those that fail once more, alone. Only what fails twice has failed. */
export async function checkAll(
  verifier: Verifier,
  request: Omit<CheckRequest, 'goesOn'>,
  shell: ShellContext,
): Promise<RetriedRun> {
  const first = await runChecks(verifier, { ...request, goesOn: () => true }, shell);
  const lastFailed = first.results.findLastIndex(({ ok, timedOut }) => !ok && !timedOut);
  if (lastFailed < 0 || shell.signal?.aborted) return { ...first, flakes: [] };

  for (const port of first.results.flatMap(({ ok, output }) => (ok ? [] : busyPortsIn(output))))
    if (port !== UNNAMED_PORT) await waitForPort(port, PORT_WAIT_MS, shell.signal);
  // An earlier command may make what a later one needs.
  const needed = first.results
    .slice(0, lastFailed + 1)
    .filter(({ ok, timedOut, command }) => !timedOut && (!ok || ['build', 'test'].includes(command.kind)));
  const choose = (): CommandResult['command'][] => needed.map(({ command }) => command);
  const second = await runChecks(verifier, { ...request, choose, goesOn: () => true, alone: true }, shell);
  if (second.failure) return { ...second, flakes: [] };

  const pairs = first.results.map((result) => [result, second.results[needed.indexOf(result)] ?? result] as const);
  const results = pairs.map(([one, other]) => failedTwice(one, other));
  const failedOnce = (result: CommandResult, index: number): boolean =>
    !result.ok &&
    (results[index]?.ok || onlyFailures(result)?.length !== onlyFailures(results[index] ?? result)?.length);
  const flaky = pairs.flatMap((pair, index) => pair.filter((result) => failedOnce(result, index)));
  return { ...first, results, flakes: [...new Set(flaky.map((result) => describeFlake(result, results, false)))] };
}

function failedTwice(first: CommandResult, second: CommandResult): CommandResult {
  if (first.ok) return first;
  const [before, now] = [onlyFailures(first), onlyFailures(second)];
  if (!before || !now || !second.tests) return before && !second.ok ? first : second;
  const failed = now.filter((id) => before.includes(id));
  const passed = [...second.tests.passed, ...now.filter((id) => !before.includes(id))];
  return { ...second, ok: failed.length === 0, tests: { ...second.tests, failed, passed } };
}

function describeFlake(
  { command, tests, output }: CommandResult,
  results: CommandResult[],
  overlapped: boolean,
): string {
  const stillFailing = new Set(results.flatMap((result) => result.tests?.failed ?? []));
  const flaky = tests?.failed.filter((id) => !stillFailing.has(id)) ?? [];
  const what = `\`${commandLine(command)}\`${flaky.length > 0 ? ` (${someOf(flaky)})` : ''}`;
  if (overlapped) return `${what} failed beside other checks and passed alone, so the checks now run one at a time.`;
  const [port] = busyPortsIn(output);
  return port === undefined
    ? `${what} is flaky: it failed, and then passed on the same code.`
    : `${what} found ${port === UNNAMED_PORT ? 'a port' : `port ${port}`} taken, and passed once it was free.`;
}
