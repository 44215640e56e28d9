import { reachable } from '../core/graph.ts';

/** Each story's needs. A need that is not itself a key of the map is outside the graph and is passed over. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** A cycle for each tangle of needs. It does not recurse. */
export function findCycles(graph: Graph): string[][] {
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
  return cycles;
}

/** The starts, and all that `next` leads to from them. */
export function closure(starts: Iterable<string>, next: (key: string) => readonly string[]): Set<string> {
  // No story has an empty key, so that one can stand before the starts.
  return reachable('', (key) => (key === '' ? [...starts] : next(key)));
}

export function describeCycle(cycle: readonly string[]): string {
  return [...cycle, cycle[0]].join(' needs ');
}
