import { join, posix } from 'node:path';
import type { StepContext, Verdict } from '../gates/check.ts';
import { trackedFiles } from '../git/index-entries.ts';
import type { Step } from '../loop/loop.ts';
import { lstatIfPresent } from '../system/read-file.ts';
import { someOf } from '../text/lists.ts';
import { isWithin, pathMatcher, patternBase } from '../text/path-patterns.ts';
import type { Leased } from '../worktree/worktree.ts';

/**
 * The most paths that a sandbox is told to protect, as more would make the command line too long. The gate still checks
 * every path.
 */
const MOST_CLOSED = 300;
/** The agents' sandboxes put files of their own there. */
const KEPT_OPEN = /(^|\/)\.(claude|agents|codex)$/;

/** What a step with `writes` may change, by paths from the top of the repository. */
export interface Writable {
  /** As the step gives them, filled in. */
  patterns: string[];
  allows(path: string): boolean;
  /** Nothing outside these is allowed. */
  bases: string[];
}

/** A story's own file and the board are always among them, since a gate may ask for a status. */
export function writableBy(
  { writes }: Step,
  { dir, story, boardKey, tracker, render }: StepContext,
  prefix: string,
): Writable | undefined {
  if (!writes) return undefined;
  const patterns = writes.map(render);
  const records = [boardKey && tracker?.layout.board, story && tracker?.storyFile(dir, story).path];
  const all = [...patterns, ...records.flatMap((path) => path || [])].map((path) => posix.join(prefix, path));
  return { patterns, allows: pathMatcher(all), bases: all.map(patternBase) };
}

export function checkWrites({ allows, patterns }: Writable, changed: string[]): Verdict {
  const outside = changed.filter((path) => !allows(path));
  if (outside.length === 0) return { ok: true };
  return {
    ok: false,
    evidence: `This step may change only ${patterns.join(', ')}, but it changed ${someOf(outside)}. That was undone.`,
  };
}

/**
 * The largest folders and files that hold nothing which the step may write. A sandbox cannot keep a new file out of a
 * folder that has to stay open, and what git ignores stays open for the tools that build and test.
 */
export async function closedPaths(worktree: Leased, writable: Writable | undefined): Promise<string[]> {
  const closed = new Set<string>();
  const bases = writable?.bases ?? [];
  for (const file of writable ? await trackedFiles(worktree.dir) : []) {
    if (bases.some((base) => isWithin(file, base))) continue;
    const steps = file.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
    closed.add(steps.find((path) => !bases.some((base) => isWithin(base, path))) ?? file);
  }
  const inputs = (worktree.record.lease.inputs ?? []).filter(
    (path) => ![...closed].some((each) => isWithin(path, each)),
  );
  return [...closed, ...inputs]
    .filter((path) => !KEPT_OPEN.test(path))
    .map((path) => join(worktree.dir, path))
    .filter((path) => lstatIfPresent(path)?.isSymbolicLink() === false)
    .slice(0, MOST_CLOSED);
}
