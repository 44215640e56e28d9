import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { attemptOf } from '../core/state.ts';
import type { StepContext } from '../gates/check.ts';
import { changesBetween, stagedChanges } from '../git/changes.ts';
import { git } from '../git/git.ts';
import { stepChanges } from '../journal/step-changes.ts';
import { readTrailers } from '../landing/message.ts';
import { ancestorsOf } from '../loop/ancestors.ts';
import type { Reusable } from '../loop/gate-files.ts';
import { fileChecks, reusableFiles } from '../loop/gate-files.ts';
import { unlessDamaged } from '../problem.ts';
import { lstatIfPresent } from '../system/read-file.ts';
import { isGlob, leavesProject, pathMatcher } from '../text/path-patterns.ts';
import { listCopies } from '../worktree/artifact-copies.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { RunFacts } from './engine.ts';
// An output left by an earlier pass of a step would satisfy its gate again after the smallest edit. So it is moved out
// of the worktree while the step runs, and is put back afterwards unless the step has written a new one.

/** Where the agent can read the old files. */
export function oldOutputsIn(tmp: string): { folder: string; files: string[] } {
  const folder = join(tmp, 'earlier');
  return { folder, files: listCopies(folder).sort() };
}

export async function moveOldOutputs(
  facts: RunFacts,
  active: ActiveAttempt,
  worktree: Leased,
  context: StepContext,
): Promise<void> {
  if (active.step.access === 'read') return;
  returnOldOutputs(active.tmp, worktree);
  const candidates = fileChecks(active.step).flatMap(
    (check) => unlessDamaged(() => reusableFiles(check, context)) ?? [],
  );
  if (candidates.length === 0) return;
  const isOld = await oldOutputTest(facts, active, worktree, candidates);
  // A step before this one may have written the file anew, with the very bytes that it had.
  const isOfEarlierStep = pathMatcher(
    ancestorsOf(active.step, facts.definition.loop.steps)
      .filter(({ id }) => active.task.steps.get(id)?.status === 'passed')
      .flatMap(fileChecks)
      .flatMap(({ path }) => unlessDamaged(() => context.render(path)) ?? [])
      .filter((path) => !isGlob(path)),
  );
  const storyFile = context.story && context.tracker?.storyFile(context.dir, context.story).path;
  for (const { path } of candidates.filter(isOld)) {
    const file = join(worktree.projectDir, path);
    if (path === storyFile || isOfEarlierStep(path) || leavesProject(path) || !lstatIfPresent(file)?.isFile()) continue;
    cpSync(file, join(oldOutputsIn(active.tmp).folder, path));
    move(file, join(keptIn(worktree), path));
  }
}

/**
 * Returns a test for whether a file is an earlier output of this step. Files of the user and of earlier steps are not,
 * and stay to be edited.
 */
async function oldOutputTest(
  { workspace, state, definition }: RunFacts,
  { task, step }: ActiveAttempt,
  { dir, record }: Leased,
  candidates: Reusable[],
): Promise<(candidate: Reusable) => boolean> {
  const { run, repo } = workspace;
  const { base } = record.lease;
  const uncommitted = new Map((await stagedChanges(dir, base)).map(({ path, oid }) => [path, oid]));
  const passed = task.attempts.findLast((id) => {
    const attempt = attemptOf(state, id);
    return attempt.step === step.id && attempt.end?.outcome.kind === 'passed';
  });
  const paths = candidates.map(({ path }) => posix.join(repo.prefix, path)).filter((path) => !leavesProject(path));
  const made = new Set(await addedByEarlierRuns(dir, base, task.plan.key, paths));
  const lastWritten = new Map<string, string>();
  for (const { id, before, after } of stepChanges(run, state, task, [step.id])) {
    if (Number(id.split('/').at(-1)) > (passed ?? 0)) break;
    for (const { path, oid, kind } of await changesBetween(dir, before, after)) {
      lastWritten.set(path, oid);
      if (kind === 'added') made.add(path);
    }
  }

  return ({ path, isDerived }) => {
    const fromTop = posix.join(repo.prefix, path);
    if (path in definition.inputs.files) return false;
    if (uncommitted.has(fromTop) && uncommitted.get(fromTop) !== lastWritten.get(fromTop)) return false;
    // A file that every story adds to is no one story's output.
    return made.has(fromTop) || (isDerived && step.scope === 'run');
  };
}

async function addedByEarlierRuns(dir: string, commit: string, key: string, paths: string[]): Promise<string[]> {
  const log = ['log', '--no-show-signature', '--diff-filter=A', '--no-renames', '--name-only', '-z', '--format=%x01%B'];
  const commits = await git(dir, ['--literal-pathspecs', ...log, commit, '--', ...new Set(paths.map(dirname))]);
  return commits.split('\x01').flatMap((record) => {
    const [message = '', ...added] = record.split(/\0\n?/);
    return readTrailers(message).some((named) => named.key === key) ? added : [];
  });
}

/**
 * Puts the old outputs back. They keep their times and inodes, so no gate takes them for newly written. If the agent
 * has deleted its copy of one, that file stays deleted.
 */
export function returnOldOutputs(tmp: string, worktree: Leased): void {
  const copies = oldOutputsIn(tmp).folder;
  for (const path of listCopies(keptIn(worktree)).sort()) {
    const file = join(worktree.projectDir, path);
    const isDropped = existsSync(copies) && !existsSync(join(copies, path));
    if (!lstatIfPresent(file) && !isDropped) move(join(keptIn(worktree), path), file);
  }
  rmSync(keptIn(worktree), { recursive: true, force: true });
}

function keptIn({ metaDir, record }: Leased): string {
  return join(metaDir, 'old-outputs', record.lease.name);
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
