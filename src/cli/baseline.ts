import { describeUnrun } from '../launch/planned-checks.ts';
import { formatDuration } from '../text/duration.ts';
import { count, someOf } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import { cut } from '../text/width.ts';
import { commandLine } from '../verify/commands.ts';
import type { Command } from '../verify/detect/commands.ts';
import { failingTests, hasFailures } from '../verify/known-failures.ts';
import type { Baseline } from '../verify/verifier.ts';
import { checksOfRun } from '../verify/verifier.ts';

const CLEAR_LINE = '\r\u001b[2K';
const TICK_MS = { terminal: 1000, log: 60_000 };

/**
 * The baseline can take minutes, and nothing else is printed meanwhile. A terminal has one line that is rewritten. A log
 * gets a line for each command, and one more each minute.
 */
export function baselineProgress(
  out: Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'>,
): (command?: Command) => void {
  const seen = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  return (command) => {
    clearInterval(timer);
    if (out.isTTY) out.write(CLEAR_LINE);
    if (!command) return;
    const line = oneLine(commandLine(command));
    const text = `Trying the project as it is: ${line}${seen.has(line) ? ' (once more)' : ''}`;
    seen.add(line);
    const show = (shown: string): boolean =>
      out.write(out.isTTY ? CLEAR_LINE + cut(shown, (out.columns || 80) - 1, 'middle') : `${shown}\n`);
    const began = Date.now();
    show(text);
    timer = setInterval(
      () => show(`${text}, for ${formatDuration(Date.now() - began)}`),
      out.isTTY ? TICK_MS.terminal : TICK_MS.log,
    ).unref();
  };
}

/** The first line says what a story has to pass. Any others say what it does not. */
export function describeBaseline(baseline: Baseline, mends = false): string[] {
  const { commands, flakes } = baseline;
  const lines = [
    ...(mends && hasFailures(baseline)
      ? describeMending(baseline)
      : [describeChecks(baseline), ...describeFailures(baseline)]),
    ...(mends && !hasFailures(baseline) ? ['There is nothing to mend.'] : []),
    ...flakes,
    ...describeUnrun(commands),
  ];
  return lines.map((line) => oneLine(line));
}

function describeChecks(baseline: Baseline): string {
  const checks = checksOfRun({ baseline });
  if (checks.length === 0)
    return 'There is no test command. Stories count as unverified until one adds tests, or `verify` names a command.';
  const passes =
    failingTests(baseline).length > 0 ? 'The checks, which allow no new failure' : 'The checks pass before any change';
  return `${passes}${baseline.recalled ? ', as an earlier run found' : ''}: ${checks.join('; ')}`;
}

function describeFailures(baseline: Baseline): string[] {
  const { red, busyPorts } = baseline;
  const port = busyPorts.find(Boolean);
  const lines = [
    ...describeFailingTests(baseline),
    port && failingTests(baseline).length > 0 && `They may need port ${port}, which another program holds.`,
    red.length > 0 && `Left out, since ${red.length === 1 ? 'it fails' : 'they fail'} already: ${red.join('; ')}`,
    hasFailures(baseline) && 'To have an agent mend that first: storyloop run --mend',
  ];
  return lines.flatMap((line) => line || []);
}

function describeFailingTests(baseline: Baseline): string[] {
  const tests = failingTests(baseline);
  const all = count(tests.length + baseline.passed.length, 'test');
  return tests.length > 0
    ? [`${tests.length} of ${all} ${tests.length === 1 ? 'fails' : 'fail'} already: ${someOf(tests)}`]
    : [];
}

function describeMending(baseline: Baseline): string[] {
  const failing = [...baseline.red, ...Object.keys(baseline.failing)];
  return [`An agent will first make these pass: ${failing.join('; ')}`, ...describeFailingTests(baseline)];
}
