import type { Base } from '../core/run-plan.ts';
import type { Task } from '../core/state.ts';
import { readBase } from '../worktree/layers.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { Engine } from './engine.ts';

/**
 * Journals a story's base if it has changed. The lease has the true base, because a crash can come before this call,
 * and a person can rebase the story's branch. If `expected` is that base, the commit need not be read.
 */
export async function journalBase(
  { state, journal }: Pick<Engine, 'state' | 'journal'>,
  task: Task,
  { dir, record }: Leased,
  expected?: Base,
): Promise<void> {
  const commit = record.lease.base;
  if (task.plan.kind !== 'story' || task.base?.commit === commit) return;
  const base = expected?.commit === commit ? expected : await readBase(dir, commit);
  // A layer of a story that this run does not know has landed in an earlier run.
  const on = base.on.filter(
    (layer) => state.tasks.has(layer.task) || task.base?.on.some(({ task: key }) => key === layer.task),
  );
  journal.append({ type: 'base-moved', task: task.plan.key, base: { ...base, on } });
}
