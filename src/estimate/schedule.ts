import { pathLengths } from '../core/graph.ts';
import type { TaskPlan } from '../core/run-plan.ts';

export type Scheduled = Pick<TaskPlan, 'key' | 'kind' | 'needs'>;

export interface Span {
  key: string;
  start: number;
  end: number;
}

/** The longest remaining path first, as a run starts them. So each task also follows those that it needs. */
export function inStartingOrder<Task extends Scheduled>(tasks: Task[]): Task[] {
  const lengths = pathLengths(tasks.map((task) => ({ ...task, kind: 'story' })));
  return tasks.toSorted((a, b) => (lengths.get(b.key) ?? 0) - (lengths.get(a.key) ?? 0));
}

/** When each task would run, given `inStartingOrder`. A need that is not among them is taken to be met. */
export function schedule<Task extends Scheduled>(tasks: Task[], jobs: number, msOf: (task: Task) => number): Span[] {
  const ends = new Map<string, number>();
  const freeAt = Array.from({ length: Math.min(jobs, tasks.length) }, () => 0);
  return tasks.map((task) => {
    const ready = task.needs.reduce((latest, need) => Math.max(latest, ends.get(need) ?? 0), 0);
    // The job that would be idle for the shortest time, which leaves the others to tasks that can start sooner.
    const inTime = freeAt.filter((time) => time <= ready);
    const from = inTime.length > 0 ? Math.max(...inTime) : Math.min(...freeAt);
    const start = Math.max(from, ready);
    const end = start + msOf(task);
    freeAt[freeAt.indexOf(from)] = end;
    ends.set(task.key, end);
    return { key: task.key, start, end };
  });
}

export function endOf(spans: Span[]): number {
  return spans.reduce((latest, { end }) => Math.max(latest, end), 0);
}
