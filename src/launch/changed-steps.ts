import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TaskPlan } from '../core/run-plan.ts';
import { changesBetween } from '../git/changes.ts';
import type { Repository } from '../git/repository.ts';
import type { Definition } from '../journal/definition.ts';
import type { Step } from '../loop/loop.ts';
import { isBuiltIn } from '../loop/loop.ts';
import { someOf } from '../text/lists.ts';
import { isWithin, pathMatcher, pathsNamedIn } from '../text/path-patterns.ts';
import type { Inputs } from '../worktree/inputs.ts';
import { instructionsOf } from './unseen-files.ts';
/** What a run's steps are given. */
export type Basis = Pick<Definition, 'loop' | 'note' | 'start' | 'inputs' | 'stories'>;

/**
 * The steps whose pass in an earlier run does not hold for a new one, each with the reason. The steps after them are
 * not listed. A step of a story or an epic is repeated only if the user's file for it, or one of its `inputs`, has changed.
 */
export async function changedSteps(
  repo: Repository,
  earlier: Basis,
  now: Basis,
  task: TaskPlan,
): Promise<Map<string, string>> {
  const isOfRun = task.kind === 'run';
  const files = await changedFiles(repo, earlier, now);
  const [isDeclared, isFlagged] = [
    pathMatcher(now.loop.steps.flatMap(({ inputs = [] }) => inputs)),
    pathMatcher(now.inputs.flags),
  ];
  const reasonFor = (step: Step): string | undefined => {
    const before = earlier.loop.steps.find(({ id }) => id === step.id);
    if (!before || step.kind === 'land' || (!isOfRun && isBuiltIn(step))) return undefined;
    if (!isSame(before, step)) return 'its file has changed';
    if (isOfRun && earlier.note !== now.note) return 'the note has changed';
    if (isOfRun && !isDeepStrictEqual(Object.keys(earlier.stories), Object.keys(now.stories)))
      return 'the stories have changed';
    const reads = pathMatcher([...(step.inputs ?? []), ...(isOfRun ? pathsNamedIn(instructionsOf(step)) : [])]);
    // A step that lists no inputs may have read anything, apart from what other steps list as theirs.
    const mayRead = (path: string): boolean => isOfRun && (isFlagged(path) || (!step.inputs && !isDeclared(path)));
    const changed = files.filter((path) => reads(path) || mayRead(path));
    return changed.length > 0 ? `${someOf(changed, 3)} ${changed.length > 1 ? 'have' : 'has'} changed` : undefined;
  };
  return new Map(
    now.loop.steps.flatMap((step) =>
      [reasonFor(step)].flatMap((reason) => (reason ? [[step.id, reason] as const] : [])),
    ),
  );
}

/** How long a step may take, and how often it is tried, make no difference to one that has passed. */
function isSame(a: Step, b: Step): boolean {
  const substance = ({ file, attempts, timeoutMs, retry, givesText, ...rest }: Step): unknown =>
    JSON.parse(JSON.stringify(rest));
  return isDeepStrictEqual(substance(a), substance(b));
}

/** What the agents of the two runs see differently, by paths from the project's folder. The loop's own files are left out. */
async function changedFiles({ top, prefix }: Repository, earlier: Basis, now: Basis): Promise<string[]> {
  const idsAfter = async (from: string, to: string): Promise<Inputs> =>
    Object.fromEntries(
      (await changesBetween(top, from, to)).map(({ path, kind, oid }) => [
        posix.relative(prefix || '.', path),
        kind === 'deleted' ? null : oid,
      ]),
    );
  const before = { ...(await idsAfter(now.start, earlier.start)), ...earlier.inputs.files };
  const after = { ...(await idsAfter(earlier.start, now.start)), ...now.inputs.files };
  const own = new Set([...earlier.loop.steps, ...now.loop.steps].map(({ file }) => file));
  return Object.keys({ ...before, ...after }).filter(
    (path) => before[path] !== after[path] && !own.has(path) && !isWithin(path, '.storyloop'),
  );
}
