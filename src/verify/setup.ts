import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CONFIG_FILE } from '../config/defaults.ts';
import { git } from '../git/git.ts';
import { UserError } from '../problem.ts';
import { pauseFor } from '../system/pause.ts';
import { readIfPresent } from '../system/read-file.ts';
import type { ShellResult } from '../system/shell.ts';
import { sha256 } from '../text/hash.ts';
import { copyFiles } from '../worktree/copied-files.ts';
import { takeInventory } from '../worktree/inventory.ts';
import type { SetupResult } from '../worktree/prepare.ts';
import { recordSetup, removeUntracked } from '../worktree/prepare.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { SetupRecord, Worktree } from '../worktree/worktree.ts';
import type { TreeCommands } from './commands.ts';
import type { Command } from './detect/commands.ts';
import { environmentIn } from './environment.ts';
import { explainSetupFailure } from './failures/explain.ts';
import { installedFolders, packagesDigest, virtualenvsOf } from './installed.ts';
import { holdsCopyOf, makeLayer, removeLayer } from './python/layer.ts';
import type { CommandSettings, ShellContext } from './run-command.ts';
import { describeFailure, runCommand } from './run-command.ts';

/** A registry may have a bad moment. */
const PAUSES_MS = [1000, 4000];
/** Claude's sandbox holds this lock for as long as a command of its runs. */
const CONFIG_LOCKED = /could not lock config file/;
const LOCK_PAUSE_MS = 2000;

export function setupFingerprint(projectDir: string, { setup, setupInputs }: TreeCommands): string {
  return sha256(
    JSON.stringify([setup, setupInputs.map((path) => sha256(readIfPresent(join(projectDir, path)) ?? ''))]),
  );
}

export interface SetupRequest {
  commands: TreeCommands;
  /** The untracked files to bring from the user's checkout. */
  copies: string[];
  onCommand?(command: Command): void;
}

/**
 * Leaves a worktree with its tracked files, the copies, and what setup makes from those. What was installed for the
 * same manifests and lockfiles is kept.
 */
export async function setUp(
  workspace: Workspace,
  worktree: Worktree,
  { commands, copies, onCommand }: SetupRequest,
  shell: ShellContext,
): Promise<SetupResult> {
  const fingerprint = setupFingerprint(worktree.projectDir, commands);
  const kept = await keptSetup(workspace, worktree, commands, fingerprint);
  // A tool may fill such a folder later, as Cargo does when it builds.
  const declared = commands.installed.map((folder) => `${posix.join(workspace.repo.prefix, folder)}/`);
  await removeUntracked(worktree, kept ? [...kept.installed, ...declared] : []);
  const copied = copyFiles(workspace.repo.top, worktree.dir, copies);

  const settings = { ...workspace, env: environmentIn(worktree, workspace.env, commands.python) };
  const run = async (command: Command, pauses: number[]): Promise<void> => {
    onCommand?.(command);
    const result = await runPatiently(() => runCommand(settings, worktree, command, shell), pauses, settings, shell);
    assertPassed(result, command, commands, workspace);
  };
  let { installed = [], repeatFrom = commands.setup.length } = kept ?? {};
  const isRebuilt = await rebuilds(kept?.built, commands.prepare, worktree, (command) => run(command, []));
  const first = isRebuilt ? commands.setup.length : (kept?.repeatFrom ?? 0);
  for (const [index, command] of commands.setup.entries()) {
    if (index < first) continue;
    await run(command, [...PAUSES_MS]);
    installed = await installedFolders(worktree.dir, declared);
    if (await builtFromSource(worktree, installed, copied)) repeatFrom = Math.min(repeatFrom, index);
  }
  const made =
    kept || commands.prepare.length === 0
      ? undefined
      : Object.keys(await takeInventory(worktree.dir, [...copied, ...installed]));
  const built = isRebuilt ? kept?.built : made?.length ? made : undefined;
  try {
    for (const command of isRebuilt ? [] : commands.prepare) await run(command, []);
  } finally {
    const commit = worktree.record.lease?.base;
    recordSetup(worktree, {
      fingerprint,
      installed,
      repeatFrom,
      built,
      commit,
      packages: packagesDigest(worktree, installed),
    });
  }

  const excluded = [...new Set([...copied, ...installed, ...declared])];
  if (commands.setup.length + commands.prepare.length === 0) return { excluded, generated: [] };
  return { excluded, generated: Object.keys(await takeInventory(worktree.dir, excluded)) };
}

/** An install may build as it goes, as through `postinstall`. That script alone is then enough for the next tree. */
async function rebuilds(
  built: string[] | undefined,
  prepare: Command[],
  { dir }: Worktree,
  run: (command: Command) => Promise<void>,
): Promise<boolean> {
  if (!built || prepare.length === 0) return false;
  try {
    for (const command of prepare) await run(command);
  } catch (error) {
    // It may have failed for want of what the install makes.
    if (error instanceof UserError) return false;
    throw error;
  }
  return built.every((path) => existsSync(join(dir, path)));
}

/** The earlier setup, if all that it installed is still right. If not, the worktree is left with a new Python layer. */
async function keptSetup(
  workspace: Workspace,
  worktree: Worktree,
  { python }: TreeCommands,
  fingerprint: string,
): Promise<SetupRecord | undefined> {
  const earlier = worktree.record.setup;
  const holds =
    earlier?.fingerprint === fingerprint &&
    earlier.installed.every((path) => existsSync(join(worktree.dir, path))) &&
    earlier.packages === packagesDigest(worktree, earlier.installed);
  if (!holds) {
    recordSetup(worktree, undefined);
    removeLayer(worktree);
  }
  if (!(await makeLayer(workspace, worktree, python)) && holds) return earlier;
  recordSetup(worktree, undefined);
  return undefined;
}

async function runPatiently(
  run: () => Promise<ShellResult>,
  pauses: number[],
  { config }: CommandSettings,
  { signal }: ShellContext,
): Promise<ShellResult> {
  for (let waited = 0; ; ) {
    const result = await run();
    const isLocked = CONFIG_LOCKED.test(result.output) && waited < config.verifyTimeoutMs;
    const pause = isLocked ? LOCK_PAUSE_MS : pauses.shift();
    if (result.ok || result.timedOut || signal?.aborted || pause === undefined) return result;
    await pauseFor(pause, signal);
    waited += pause;
  }
}

function assertPassed(
  result: ShellResult,
  command: Command,
  { setup, files }: TreeCommands,
  { config, run }: Workspace,
): void {
  if (result.ok) return;
  const known = explainSetupFailure(result.output, command, setup, { dir: run.projectDir, files });
  const failure = `Setup failed: ${describeFailure(command, result, config.verifyTimeoutMs)}`;
  throw new UserError({
    message: known ? `${failure}\n${known.message}` : failure,
    fix: known?.fix ?? `Make that command work, or give the right ones as \`setup: [...]\` in ${CONFIG_FILE}.`,
  });
}

/** Whether what a command left may depend on the source, and not on the manifests alone. */
async function builtFromSource(worktree: Worktree, installed: string[], copied: string[]): Promise<boolean> {
  const { dir } = worktree;
  const [untracked, modified] = await Promise.all([
    takeInventory(dir, [...copied, ...installed]),
    git(dir, ['ls-files', '--modified']),
  ]);
  const isCopied = virtualenvsOf(worktree, installed).some((folder) => holdsCopyOf(worktree, folder));
  return isCopied || Object.keys(untracked).length > 0 || modified !== '';
}
