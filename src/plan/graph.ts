import { reachable } from '../core/graph.ts';

/** Each story's needs. A need that is not itself a key of the map is outside the graph and is passed over. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** Needs before their dependents, and a cycle for each tangle that makes this impossible. It does not recurse. */
export function sortGraph(graph: Graph): { order: string[]; cycles: string[][] } {
  const order: string[] = [];
  const cycles: string[][] = [];
  const seen = new Set<string>();
  for (const root of graph.keys()) {
    if (seen.has(root)) continue;
    seen.add(root);
    const path = [{ key: root, next: 0 }];
    const depthOf = new Map([[root, 0]]);
    let tangled = false;
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const need = graph.get(top.key)?.[top.next++];
      if (need === undefined) {
        order.push(top.key);
        depthOf.delete(top.key);
        path.pop();
      } else if (depthOf.has(need)) {
        if (!tangled) cycles.push(path.slice(depthOf.get(need)).map(({ key }) => key));
        tangled = true;
      } else if (graph.has(need) && !seen.has(need)) {
        seen.add(need);
        depthOf.set(need, path.length);
        path.push({ key: need, next: 0 });
      }
    }
  }
  return { order, cycles };
}

export function dependentsIn(graph: Graph): Map<string, string[]> {
  const dependents = new Map([...graph.keys()].map((key): [string, string[]] => [key, []]));
  for (const [key, needs] of graph) for (const need of needs) dependents.get(need)?.push(key);
  return dependents;
}

/** The starts, and all that `next` leads to from them. */
export function closure(starts: Iterable<string>, next: (key: string) => readonly string[]): Set<string> {
  // No story has an empty key, so that one can stand before the starts.
  return reachable('', (key) => (key === '' ? [...starts] : next(key)));
}

export function describeCycle(cycle: readonly string[]): string {
  return [...cycle, cycle[0]].join(' needs ');
}
