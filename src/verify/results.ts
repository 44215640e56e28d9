import type { Problem } from '../problem.ts';
import type { ShellResult } from '../system/shell.ts';
import type { Digests } from '../worktree/worktree.ts';
import type { TreeCommands } from './commands.ts';
import type { CheckCommand } from './detect/commands.ts';
import type { TestResults } from './reporters/reporters.ts';

export interface CommandResult extends ShellResult {
  command: CheckCommand;
  /** Undefined where no test runner reported. */
  tests?: TestResults;
}

/** One run of a tree's checks in a clean checkout. */
export interface CheckRun {
  commands: TreeCommands;
  /** The checks of the commit that the tree is based on. */
  before: CheckCommand[];
  /** In the order in which they ran. */
  results: CommandResult[];
  /** What ended the run early: a failure that counts, or the trouble that kept the checks from starting. */
  failure?: CommandResult | Problem;
  /** The untracked files that setup and the checks made. */
  created: Digests;
  /** The tracked files that they changed, with the ids of the new contents. */
  rewritten: Record<string, string>;
  ms: number;
}

export function isCommandResult(failure: CheckRun['failure']): failure is CommandResult {
  return failure !== undefined && 'command' in failure;
}

/** The tests that failed, if they are known to be all that is wrong. */
export function onlyFailures({ tests, timedOut }: CommandResult): string[] | undefined {
  return tests?.complete && !timedOut && tests.failed.length > 0 ? tests.failed : undefined;
}

/** What the checks came to, once those that failed have been tried again. */
export interface RetriedRun extends CheckRun {
  /** What failed once and then passed, in sentences for the user. */
  flakes: string[];
  /** The failure is a port that another program held for as long as we waited. */
  busyPort?: number;
}
