import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stagedChanges } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { UserError } from '../problem.ts';
import { startAwakeClock } from '../system/awake-clock.ts';
import { isWithin } from '../text/path-patterns.ts';
import { switchTo, withCleanCheckout } from '../worktree/clean-checkout.ts';
import { LARGE_FOLDER, takeInventory } from '../worktree/inventory.ts';
import { commitTree } from '../worktree/work-ref.ts';
import type { Worktree } from '../worktree/worktree.ts';
import type { TreeCommands } from './commands.ts';
import { commandsIn, requiredChecks } from './commands.ts';
import type { CheckCommand, Command } from './detect/commands.ts';
import { environmentIn } from './environment.ts';
import { withReporter } from './reporters/reporters.ts';
import type { CheckRun, CommandResult } from './results.ts';
import type { CommandSettings, ShellContext } from './run-command.ts';
import { runCommand } from './run-command.ts';
import { setUp, setupFingerprint } from './setup.ts';
import type { Verifier } from './verifier.ts';

export interface CheckRequest {
  tree: string;
  /** The commit that the tree is a change of. */
  base: string;
  /** Picks the checks to run, from those of the base and those that the tree must pass. */
  choose(checks: { before: CheckCommand[]; required: CheckCommand[] }): CheckCommand[];
  /** Whether the run goes on past a command that has failed. */
  goesOn(result: CommandResult): boolean;
  /** No other checks run meanwhile. */
  alone?: boolean;
  /** A deadline for each command that is shorter than the config's. */
  withinMs?: number;
  /** Called before anything runs. A UserError that it throws is the run's failure. */
  onCommands?(commands: TreeCommands): void;
  onCommand?(command: Command): void;
}

/** A run that takes this many times as long as the longest so far, and at least `leastMs`, no longer holds up the others. */
const HANGS_AFTER = { times: 3, leastMs: 15_000 };

/**
 * Runs the project's checks on a tree, in a checkout that holds only that tree, the files that the user has named,
 * and what setup makes from them. Every check of the project goes through here.
 */
export async function runChecks(
  verifier: Verifier,
  request: CheckRequest,
  shell: ShellContext,
): Promise<CheckRun & { overlapped: boolean }> {
  const { pool } = verifier.workspace;
  const turn = await verifier.turns.take(request.alone ?? false, shell.signal);
  try {
    const wanted = { commit: request.base, fingerprint: verifier.bases.get(request.base)?.fingerprint };
    const run = await withCleanCheckout(pool, wanted, (checkout) =>
      runIn(checkout, verifier, request, shell, turn.stepAside),
    );
    return { ...run, overlapped: turn.overlapped };
  } finally {
    turn.end();
  }
}

async function runIn(
  checkout: Worktree,
  verifier: Verifier,
  request: CheckRequest,
  shell: ShellContext,
  onHang: () => void,
): Promise<CheckRun> {
  const { workspace } = verifier;
  const before = await checksOfBase(verifier, checkout, request.base);
  await switchTo(checkout, await commitTree(checkout.dir, request.tree, request.base, 'The tree to be checked'));
  const commands = await commandsIn(checkout.projectDir, workspace);
  const required = requiredChecks(verifier.undoes ? [] : before, commands.verify, (dir) =>
    commands.files.some((path) => isWithin(path, dir)),
  );
  const run: CheckRun = { commands, before, results: [], created: {}, rewritten: {}, ms: 0 };
  let excluded: string[];
  try {
    request.onCommands?.(commands);
    ({ excluded } = await setUp(
      workspace,
      checkout,
      { commands, copies: workspace.copied.named, onCommand: request.onCommand },
      shell,
    ));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...run, failure: error.problems[0] };
  }

  const config = { ...workspace.config, verifyTimeoutMs: request.withinMs ?? workspace.config.verifyTimeoutMs };
  const settings = { ...workspace, config, env: environmentIn(checkout, workspace.env, commands.python) };
  const clock = startAwakeClock();
  const timer = setTimeout(onHang, Math.max(HANGS_AFTER.leastMs, HANGS_AFTER.times * verifier.longestMs));
  try {
    for (const command of request.choose({ before, required })) {
      request.onCommand?.(command);
      const result = await runCheck(settings, checkout, command, shell);
      run.results.push(result);
      if (result.ok || (request.goesOn(result) && !shell.signal?.aborted)) continue;
      run.failure = result;
      break;
    }
  } finally {
    clearTimeout(timer);
    clock.stop();
  }
  run.ms = clock.elapsed();
  if (!run.results.some(({ timedOut }) => timedOut)) verifier.longestMs = Math.max(verifier.longestMs, run.ms);
  const [created, rewritten] = await Promise.all([takeInventory(checkout.dir, excluded), rewrittenFiles(checkout.dir)]);
  const installed = excluded.filter((path) => path.endsWith('/')).map((path) => [path, LARGE_FOLDER]);
  return { ...run, created: { ...created, ...Object.fromEntries(installed) }, rewritten };
}

async function checksOfBase({ bases, workspace }: Verifier, checkout: Worktree, base: string): Promise<CheckCommand[]> {
  const known = bases.get(base);
  if (known) return known.checks;
  await switchTo(checkout, base);
  const commands = await commandsIn(checkout.projectDir, workspace);
  bases.set(base, { checks: commands.verify, fingerprint: setupFingerprint(checkout.projectDir, commands) });
  return commands.verify;
}

async function runCheck(
  settings: CommandSettings,
  checkout: Worktree,
  command: CheckCommand,
  shell: ShellContext,
): Promise<CommandResult> {
  if (command.kind !== 'test') return { command, ...(await runCommand(settings, checkout, command, shell)) };
  const scratch = join(checkout.metaDir, 'reports');
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  const { run, env, read } = withReporter(command.run, {
    cwd: join(checkout.projectDir, command.dir),
    scratch,
    env: settings.env,
  });
  const result = await runCommand(
    { ...settings, env: { ...settings.env, ...env } },
    checkout,
    { ...command, run },
    shell,
  );
  return { command, ...result, tests: read() };
}

async function rewrittenFiles(dir: string): Promise<Record<string, string>> {
  await git(dir, ['add', '--update']);
  return Object.fromEntries((await stagedChanges(dir, 'HEAD')).map(({ path, oid }) => [path, oid]));
}
