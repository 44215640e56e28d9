import { attemptOf, type RunState, type Task } from '../core/state.ts';
import type { Definition } from '../journal/definition.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { readRecord } from '../system/read-file.ts';
import { someOf } from '../text/lists.ts';
import { commandLine } from '../verify/commands.ts';
import type { Pass } from '../verify/passes.ts';
import { passFile } from '../verify/records.ts';
import { checksIn } from '../views/attempt-log.ts';
import type { Checks } from './model.ts';

/** What the checks showed of the tree that a task landed. Undefined if it landed in another run. */
export function readChecks(
  { run, state, definition }: { run: RunPaths; state: RunState; definition: Definition },
  task: Task,
  tree: string | undefined,
): Checks | undefined {
  const pass = tree === undefined ? undefined : readRecord<Pass>(passFile(run, tree));
  if (pass) return checksOf(pass);

  // 0.1.0 kept only the verdict.
  const landing = task.attempts.map((id) => attemptOf(state, id)).at(-1);
  if (!landing) return undefined;
  const wasVerified = checksIn(attemptDir(run, landing)).some(({ name, ok }) => name === 'verify' && ok);
  const isUnverified = task.steps.get(landing.step)?.remarks.some(({ kind }) => kind === 'unverified');
  const { verify } = definition.config;
  return { passed: !wasVerified || isUnverified ? [] : Array.isArray(verify) ? verify : null, tests: null, gaps: [] };
}

function checksOf({ commands, red, passed, skipped }: Pass): Checks {
  return {
    passed: commands.verify.map(commandLine).filter((line) => !red.includes(line)),
    tests: passed.length + skipped.length > 0 ? { passed: passed.length, skipped: skipped.length } : null,
    gaps: [
      ...commands.leftOut.map((command) => `\`${commandLine(command)}\` is left out, since ${command.reason}.`),
      ...(skipped.length > 0 ? [`Skipped tests: ${someOf(skipped, 5)}`] : []),
    ],
  };
}
