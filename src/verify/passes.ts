import { existsSync } from 'node:fs';
import { changesBetween } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { readRecord } from '../system/read-file.ts';
import { writeRecord } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { codeOnly } from '../worktree/workspace.ts';
import { busyPortsIn } from './busy-port.ts';
import type { TreeCommands } from './commands.ts';
import { commandLine } from './commands.ts';
import type { KnownFailures } from './known-failures.ts';
import { failingIn, hasFailures, NO_FAILURES } from './known-failures.ts';
import { passFile, recordFile } from './records.ts';
import type { RetriedRun } from './results.ts';

/** What is kept of a run of the checks that passed. */
export interface Pass extends KnownFailures, Pick<RetriedRun, 'before' | 'rewritten' | 'created' | 'flakes' | 'ms'> {
  commands: Pick<TreeCommands, 'verify' | 'leftOut' | 'uncovered' | 'hasNewRequirements'>;
  /** The ids of tests. */
  passed: string[];
  skipped: string[];
  /** The ports that its output called taken. It passed all the same, so that message alone proves no collision. */
  busyPorts: number[];
}

/** A user's own commits have no pass until the run follows them, so the last that has one may lie some way back. */
const MOST_ANCESTORS = 200;

type Store = Pick<Workspace, 'run' | 'repo' | 'tracker' | 'start'>;

/** A pass of this very tree, or unless `exact` is set, of one that differs only in the sprint's paperwork. */
export async function findPass(store: Store, tree: string, exact: boolean): Promise<Pass | undefined> {
  return readRecord<Pass>(await (exact ? treeFile(store, tree) : codeFile(store, tree)));
}

export async function keepPass(store: Store, tree: string, pass: Pass): Promise<void> {
  for (const file of await Promise.all([treeFile(store, tree), codeFile(store, tree)])) writeRecord(file, pass);
}

/** `red` holds the command lines of the checks that were left out, or that failed too broadly for their results to count. */
export function toPass({ commands, before, results, rewritten, created, flakes, ms }: RetriedRun, red: string[]): Pass {
  const { verify, leftOut, uncovered, hasNewRequirements } = commands;
  const counted = results.filter(({ command }) => !red.includes(commandLine(command)));
  return {
    ...{ before, rewritten, created, flakes, ms },
    commands: { verify, leftOut, uncovered, hasNewRequirements },
    failing: failingIn(counted),
    red: red.filter((line) => verify.some((check) => commandLine(check) === line)),
    passed: counted.flatMap(({ tests }) => tests?.passed ?? []),
    skipped: counted.flatMap(({ tests }) => tests?.skipped ?? []),
    busyPorts: counted.flatMap(({ output }) => busyPortsIn(output)),
  };
}

/** What failed at this commit, or at its nearest ancestor that was checked. A test that has been mended may not fail again. */
export async function knownFailuresAt(
  { workspace, baseline }: { workspace: Store; baseline?: KnownFailures },
  commit: string,
): Promise<KnownFailures> {
  if (!baseline || !hasFailures(baseline)) return NO_FAILURES;
  const log = [
    'log',
    '--no-show-signature',
    '--first-parent',
    '--format=%T',
    `--max-count=${MOST_ANCESTORS}`,
    commit,
    '--',
  ];
  const files = (await git(workspace.repo.top, log)).split('\n').map((tree) => passFile(workspace.run, tree));
  const { failing, red } = readRecord<Pass>(files.find(existsSync) ?? '') ?? baseline;
  return { failing, red };
}

async function treeFile(store: Store, tree: string): Promise<string> {
  return passFile(store.run, await git(store.repo.top, ['rev-parse', `${tree}^{tree}`]));
}

async function codeFile(store: Store, tree: string): Promise<string> {
  return recordFile(store.run, `code-${await codeOf(store, tree)}.json`);
}

/** The same for two trees that differ only in the sprint's paperwork. */
export async function codeOf(store: Store, tree: string): Promise<string> {
  const changes = codeOnly(store, await changesBetween(store.repo.top, store.start, tree));
  return sha256(changes.map(({ path, mode, oid }) => `${mode} ${oid} ${path}`).join('\0'));
}
