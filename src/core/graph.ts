import type { StepRule, TaskPlan } from './run-plan.ts';

/** The ids reached from `start` along `next`, without `start` unless a cycle leads back to it. */
export function reachable(start: string, next: (id: string) => readonly string[]): Set<string> {
  const found = new Set(next(start));
  for (const id of found) for (const further of next(id)) found.add(further);
  return found;
}

/** Inverts a graph of needs: for each id, the ids that need it. */
export function dependentsIn(graph: Iterable<readonly [string, readonly string[]]>): Map<string, string[]> {
  const entries = [...graph];
  const dependents = new Map(entries.map(([id]): [string, string[]] => [id, []]));
  for (const [id, needs] of entries)
    for (const need of needs) dependents.get(need)?.push(id) ?? dependents.set(need, [id]);
  return dependents;
}

export function stepsBefore(flow: readonly Pick<StepRule, 'id' | 'needs'>[], id: string): Set<string> {
  return reachable(id, (step) => flow.find((rule) => rule.id === step)?.needs ?? []);
}

export function stepsAfter(flow: readonly StepRule[], id: string): Set<string> {
  return reachable(id, (step) => flow.filter((rule) => rule.needs.includes(step)).map((rule) => rule.id));
}

/** For each task, how many stories lie on the longest path that starts with it. */
export function pathLengths(tasks: readonly Pick<TaskPlan, 'key' | 'kind' | 'needs'>[]): Map<string, number> {
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const dependents = new Map<string, number>();
  for (const need of tasks.flatMap((task) => task.needs)) dependents.set(need, (dependents.get(need) ?? 0) + 1);
  const lengths = new Map<string, number>();
  const measured = tasks.filter((task) => !dependents.has(task.key));
  for (const task of measured) {
    const length = (lengths.get(task.key) ?? 0) + (task.kind === 'story' ? 1 : 0);
    lengths.set(task.key, length);
    for (const need of task.needs) {
      lengths.set(need, Math.max(lengths.get(need) ?? 0, length));
      const left = (dependents.get(need) ?? 0) - 1;
      dependents.set(need, left);
      const needed = byKey.get(need);
      if (left === 0 && needed) measured.push(needed);
    }
  }
  return lengths;
}
