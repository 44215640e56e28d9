import { dependentsIn } from '../core/graph.ts';
import { closure, type Graph } from './graph.ts';

/**
 * Makes each `undeclared` story follow every story before it in the graph, except those that already wait for it.
 * Only the ends of the chains so far become needs, so the result is linear in size.
 */
export function followBoardOrder(graph: Graph, undeclared: ReadonlySet<string>): Map<string, readonly string[]> {
  const result = new Map(graph);
  const position = new Map([...graph.keys()].map((key, index) => [key, index]));
  const at = (key: string): number => position.get(key) ?? -1;
  const dependents = dependentsIn(graph);
  const ends = new Set<string>();
  let furthestNeed = -1;

  for (const [key, needs] of graph) {
    if (undeclared.has(key)) {
      // An earlier story can wait for this one only if some need points this far ahead.
      const waiting = furthestNeed < at(key) ? new Set() : closure([key], (each) => dependents.get(each) ?? []);
      const behindWaiting = closure(ends, (each) =>
        waiting.has(each) ? (result.get(each) ?? []).filter((need) => at(need) >= 0 && at(need) < at(key)) : [],
      );
      const added = [...behindWaiting].filter((each) => !waiting.has(each));
      for (const need of added) dependents.get(need)?.push(key);
      result.set(
        key,
        [...new Set([...needs, ...added])].sort((a, b) => at(a) - at(b)),
      );
    }
    for (const need of result.get(key) ?? []) {
      ends.delete(need);
      furthestNeed = Math.max(furthestNeed, at(need));
    }
    ends.add(key);
  }
  return result;
}
