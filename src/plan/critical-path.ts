import { dependentsIn, pathLengths } from '../core/graph.ts';
import type { Story } from '../tracker/tracker.ts';
import { closure, type Graph } from './graph.ts';
import { isOpen, isRunnable } from './runnable.ts';

type Needs = { stories: (Story & { needs: string[] })[] };

export interface Forecast {
  /** The longest chain of stories that must run one after another, as keys. */
  criticalPath: string[];
  /** How many times faster this is than running one story at a time. */
  speedUp: number;
}

/** Takes all stories to be equally long, and starts the one with the longest remaining path first. */
export function forecast(plan: Needs, jobs: number): Forecast {
  const graph = startable(plan);
  const dependents = dependentsIn(graph);
  const remaining = pathLengths([...graph].map(([key, needs]) => ({ key, kind: 'story', needs: [...needs] })));
  const lengthFrom = (key: string | undefined): number => (key === undefined ? 0 : (remaining.get(key) ?? 0));
  const longestOf = (keys: readonly string[] = []): string | undefined =>
    keys.reduce<string | undefined>((best, key) => (lengthFrom(key) > lengthFrom(best) ? key : best), undefined);

  const criticalPath: string[] = [];
  for (let key = longestOf([...graph.keys()]); key !== undefined; key = longestOf(dependents.get(key)))
    criticalPath.push(key);

  // A story's path is longer than that of any story that needs it, so its needs come before it in this order.
  const longestFirst = new Map([...graph].sort(([a], [b]) => lengthFrom(b) - lengthFrom(a)));
  const rounds = countRounds(longestFirst, Math.max(1, jobs));
  return { criticalPath, speedUp: rounds === 0 ? 1 : graph.size / rounds };
}

/** Gives each story, in order, the first round after its needs that has a job free. */
function countRounds(graph: Graph, jobs: number): number {
  const roundOf = new Map<string, number>();
  const taken: number[] = [];
  // From a round that is full to a later one worth trying. The way is shortened on each use, or a wide plan would be quadratic.
  const onward = new Map<number, number>();
  for (const [key, needs] of graph) {
    let round = needs.reduce((first, need) => Math.max(first, (roundOf.get(need) ?? -1) + 1), 0);
    const passed: number[] = [];
    for (; onward.has(round); round = onward.get(round) ?? 0) passed.push(round);
    for (const full of passed) onward.set(full, round);
    roundOf.set(key, round);
    taken[round] = (taken[round] ?? 0) + 1;
    if (taken[round] === jobs) onward.set(round, round + 1);
  }
  return taken.length;
}

/** The runnable stories, less those that wait for one that will not run. */
function startable({ stories }: Needs): Graph {
  const open = stories.filter(isOpen);
  const dependents = dependentsIn(open.map(({ key, needs }) => [key, needs]));
  const stuck = closure(
    open.filter((story) => !isRunnable(story)).map(({ key }) => key),
    (key) => dependents.get(key) ?? [],
  );
  return new Map(open.filter(({ key }) => !stuck.has(key)).map(({ key, needs }) => [key, needs]));
}
