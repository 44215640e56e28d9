import { join } from 'node:path';
import type { Task } from '../core/state.ts';
import { isSkippedByPerson } from '../core/step-state.ts';
import { changesBetween } from '../git/changes.ts';
import { tryGit } from '../git/git.ts';
import { safeName } from '../journal/paths.ts';
import type { StepChange } from '../journal/step-changes.ts';
import { noteTakenOut, readTakenOut, stepChanges, takenOutFolder } from '../journal/step-changes.ts';
import { someOf } from '../text/lists.ts';
import { snapshot, undoChanges } from '../worktree/snapshot.ts';
import { saveWork } from '../worktree/work-ref.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { Engine, RunFacts } from './engine.ts';
import { savePatch } from './undo.ts';
/**
 * Takes out of the worktree what steps wrote that a person has skipped, or that this run does again, since no gate
 * stands for it any more. A file that another step or a person has changed since is left as it is.
 */
export async function takeOutSuperseded(
  facts: RunFacts & Pick<Engine, 'journal'>,
  task: Task,
  worktree: Leased,
): Promise<void> {
  if (superseded(facts, task).length === 0) return;
  const { workspace, journal } = facts;
  await worktree.queue(async () => {
    const changes = superseded(facts, task);
    if (changes.length === 0) return;
    const { tree: start } = await snapshot(workspace, worktree);
    let tree = start;
    for (const { before, after } of changes.toReversed()) {
      // After some weeks git may have dropped the trees of a parked run, and then nothing says whose the files are.
      if (!(await tryGit(worktree.dir, ['diff-tree', '--name-only', before, after])).ok) continue;
      const touched = new Set((await changesBetween(worktree.dir, after, tree)).map(({ path }) => path));
      const own = (await changesBetween(worktree.dir, before, after)).filter(({ path }) => !touched.has(path));
      await undoChanges(worktree, before, own);
      ({ tree } = await snapshot(workspace, worktree));
    }
    if (tree !== start) {
      const file = join(takenOutFolder(workspace.run), `${safeName(changes.at(-1)?.id.replace('/', '-') ?? '')}.patch`);
      await savePatch(file, worktree, { from: tree, to: start }, workspace.secrets);
      await saveWork(workspace, worktree, tree);
      const steps = [...new Set(changes.map(({ step }) => step))];
      journal.append({ type: 'noticed', text: `What ${someOf(steps)} had written is set aside, in ${file}.` });
    }
    noteTakenOut(
      workspace.run,
      changes.map(({ id }) => id),
    );
  });
}

function superseded({ definition, state, workspace }: RunFacts, task: Task): StepChange[] {
  const skipped = [...task.steps.values()]
    .filter(isSkippedByPerson)
    .flatMap(({ rule }) => [rule.id, ...(rule.repair === undefined ? [] : [rule.repair])]);
  const earlier = definition.earlierChanges[task.plan.key] ?? [];
  const all = [
    ...earlier.filter((change) => change.superseded || skipped.includes(change.step)),
    ...(skipped.length > 0 ? stepChanges(workspace.run, state, task, skipped) : []),
  ];
  const takenOut = all.length > 0 ? readTakenOut(workspace.run) : [];
  return all.filter(({ id }) => !takenOut.includes(id));
}
