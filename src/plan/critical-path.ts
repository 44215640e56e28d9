import { dependentsIn, pathLengths } from '../core/graph.ts';
import { closure, type Graph } from './graph.ts';
import type { Plan } from './plan.ts';
import { isOpen, isRunnable } from './standing.ts';

export interface Forecast {
  /** The longest chain of stories that must run one after another, as keys. */
  criticalPath: string[];
  /** Over one story at a time. */
  speedUp: number;
}

/** Takes all stories to be equally long, and starts the one with the longest remaining path first. */
export function forecast(plan: Pick<Plan, 'stories'>, jobs: number): Forecast {
  const graph = startable(plan);
  const dependents = dependentsIn(graph);
  const remaining = pathLengths([...graph].map(([key, needs]) => ({ key, kind: 'story', needs: [...needs] })));
  const lengthFrom = (key: string | undefined): number => (key === undefined ? 0 : (remaining.get(key) ?? 0));
  const longestOf = (keys: readonly string[] = []): string | undefined =>
    keys.reduce<string | undefined>((best, key) => (lengthFrom(key) > lengthFrom(best) ? key : best), undefined);

  const criticalPath: string[] = [];
  for (let key = longestOf([...graph.keys()]); key !== undefined; key = longestOf(dependents.get(key)))
    criticalPath.push(key);

  const unmet = new Map([...graph].map(([key, needs]) => [key, needs.filter((need) => graph.has(need)).length]));
  const ready = [...graph.keys()].filter((key) => unmet.get(key) === 0);
  let rounds = 0;
  for (; ready.length > 0; rounds++) {
    const started = ready.sort((a, b) => lengthFrom(b) - lengthFrom(a)).splice(0, Math.max(1, jobs));
    for (const dependent of started.flatMap((key) => dependents.get(key) ?? [])) {
      unmet.set(dependent, (unmet.get(dependent) ?? 0) - 1);
      if (unmet.get(dependent) === 0) ready.push(dependent);
    }
  }
  return { criticalPath, speedUp: rounds === 0 ? 1 : graph.size / rounds };
}

/** The runnable stories, less those that wait for one that will not run. */
function startable({ stories }: Pick<Plan, 'stories'>): Graph {
  const open = stories.filter(isOpen);
  const dependents = dependentsIn(open.map(({ key, needs }) => [key, needs]));
  const stuck = closure(
    open.filter((story) => !isRunnable(story)).map(({ key }) => key),
    (key) => dependents.get(key) ?? [],
  );
  return new Map(open.filter(({ key }) => !stuck.has(key)).map(({ key, needs }) => [key, needs]));
}
