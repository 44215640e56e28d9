import type { Step } from './loop.ts';

/** Every step that must pass before this one. A step on a cycle is among its own. */
export function ancestorsOf(step: Step, steps: Step[]): Step[] {
  const byId = new Map(steps.map((other) => [other.id, other]));
  const ids = new Set(step.needs);
  for (const id of ids) for (const need of byId.get(id)?.needs ?? []) ids.add(need);
  return steps.filter(({ id }) => ids.has(id));
}
