import { builtOn } from './ahead.ts';
import { pathLengths } from './graph.ts';
import { type RunState, type Task, transitiveNeeds } from './state.ts';
import type { Json } from './terms.ts';

// Stories that declare no needs follow the board's order, until an agent has read them beside the first story.

/** The key of the task that infers needs, and the name of its flow and its one step. */
export const INFER = 'infer';

interface Inferred {
  stories: { key: string; needs: { key: string }[] }[];
}

export function isInference({ plan }: Pick<Task, 'plan'>): boolean {
  return plan.flow === INFER;
}

/** Puts the inferred needs in place of those that rested on the board's order alone. */
export function takeInferredNeeds(state: RunState, output: Json | undefined): void {
  const { stories = [] } = (output ?? {}) as Partial<Inferred>;
  const inferred = stories.flatMap(({ key, needs }) => {
    const task = state.tasks.get(key);
    return task?.plan.byOrder && task.end?.kind !== 'done' ? { task, needs: needs.map((need) => need.key) } : [];
  });
  for (const { task } of inferred) {
    const isFirm = (need: string): boolean => !task.plan.byOrder?.includes(need);
    task.plan = { ...task.plan, needs: task.plan.needs.filter(isFirm) };
    task.needs = task.needs.filter(isFirm);
  }
  for (const task of state.open) keepLayersAsNeeds(state, task);
  for (const { task, needs } of inferred) {
    const added = needs.filter((need) => addNeed(state, task, need));
    task.plan = { ...task.plan, needs: [...new Set([...task.plan.needs, ...added])] };
  }
  state.pathLengths = pathLengths([...state.tasks.values()].map(({ plan }) => plan));
}

/** Whatever its plan says now, a task lands after the work that it is built on. */
export function keepLayersAsNeeds(state: RunState, task: Task): void {
  for (const key of builtOn(state, task))
    if (!transitiveNeeds(state, task.plan.key).has(key)) addNeed(state, task, key);
}

/**
 * Returns whether the task now has that need. A need is refused if it is no part of the run, or would close a cycle.
 */
function addNeed(state: RunState, task: Task, key: string): boolean {
  if (!state.tasks.has(key) || key === task.plan.key || transitiveNeeds(state, key).has(task.plan.key)) return false;
  if (!task.needs.includes(key)) task.needs.push(key);
  return true;
}
