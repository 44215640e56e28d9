import { UserError } from '../problem.ts';
import { writeRecord } from '../system/write-file.ts';
import { forgetBaseline, recallBaseline, rememberBaseline } from './baseline-cache.ts';
import { refuseFailingTests, refuseUnrunTests } from './baseline-refusals.ts';
import type { TreeCommands } from './commands.ts';
import { commandLine } from './commands.ts';
import type { Command } from './detect/commands.ts';
import { noteOutputs } from './outputs.ts';
import type { Pass } from './passes.ts';
import { keepPass, toPass } from './passes.ts';
import type { CommandResult } from './results.ts';
import { isCommandResult, onlyFailures } from './results.ts';
import { checkAll } from './retries.ts';
import type { ShellContext } from './run-command.ts';
import type { Baseline, Verifier } from './verifier.ts';
import { baselineFile } from './verifier.ts';

export interface BaselineOptions {
  /** Called as each command starts, and with none at the end. */
  onCommand?(command?: Command): void;
  /** Run the checks even if an earlier run's baseline is cached. */
  afresh?: boolean;
  /** Agents are at work already, so an error must not say that none was started. */
  midRun?: boolean;
  /** An agent is about to mend what fails, so failing tests do not stop the run. */
  mends?: boolean;
}

/** With this share of its tests failing, a command proves too little to go on with. */
const MOST_FAILING = 1 / 4;

/**
 * Finds out, before any agent is paid, how setup and the checks go on the untouched tree. It throws if too little of them
 * works to judge a story by, unless the run checks only on failure: then whatever fails is left out.
 */
export async function takeBaseline(
  verifier: Verifier,
  shell: ShellContext,
  options: BaselineOptions = {},
): Promise<Baseline> {
  const { workspace } = verifier;
  const recalled = options.afresh || options.mends ? undefined : await recallBaseline(workspace);
  if (recalled && verifier.policy === 'baseline first') refuseUnrunTests(recalled.commands, workspace.config);
  const pass = recalled ?? (await measure(verifier, shell, options).finally(() => options.onCommand?.()));
  const baseline = { ...pass, recalled: recalled !== undefined };
  writeRecord(baselineFile(workspace.run), baseline);
  noteOutputs(workspace.run, pass.created);
  await keepPass(workspace, workspace.start, pass);
  verifier.baseline = baseline;
  verifier.longestMs = Math.max(verifier.longestMs, pass.ms);
  return baseline;
}

async function measure(
  verifier: Verifier,
  shell: ShellContext,
  { onCommand, mends, midRun }: BaselineOptions,
): Promise<Pass> {
  const { workspace, policy } = verifier;
  const { start, config } = workspace;
  const onCommands = (commands: TreeCommands): void => {
    if (commands.idleDrops.length > 0) throw new UserError(commands.idleDrops);
    if (policy === 'baseline first') refuseUnrunTests(commands, config, midRun);
  };
  forgetBaseline(workspace);
  const run = await checkAll(
    verifier,
    { tree: start, base: start, choose: ({ required }) => required, onCommands, onCommand },
    shell,
  );
  shell.signal?.throwIfAborted();
  if (run.failure && !isCommandResult(run.failure)) throw new UserError(run.failure);

  const red = run.results.filter((result) => !result.ok && !hasFewFailures(result));
  const pass = toPass(
    run,
    red.map(({ command }) => commandLine(command)),
  );
  const redTests = red.filter(({ command }) => command.kind === 'test');
  if (policy !== 'baseline first') return pass;
  if (redTests.length === 0) await rememberBaseline(workspace, start, pass);
  else if (!mends) refuseFailingTests(workspace, run.commands, redTests, midRun);
  return pass;
}

function hasFewFailures(result: CommandResult): boolean {
  const failed = onlyFailures(result)?.length;
  return failed !== undefined && failed < MOST_FAILING * (failed + (result.tests?.passed.length ?? 0));
}
