import { reachable } from '../core/graph.ts';
import type { Step } from './loop.ts';

/** Every step that must pass before this one. A step on a cycle is its own ancestor. */
export function ancestorsOf(step: Step, steps: Step[]): Step[] {
  const needsOf = new Map([...steps, step].map(({ id, needs }) => [id, needs]));
  const ids = reachable(step.id, (id) => needsOf.get(id) ?? []);
  return steps.filter(({ id }) => ids.has(id));
}
