import { reachable } from '../../core/graph.ts';
import type { TaskPlan } from '../../core/run-plan.ts';
import type { RunState, Task } from '../../core/state.ts';
import { taskOf } from '../../core/state.ts';
import type { Definition } from '../../journal/definition.ts';

/** A run's tasks, stories and epics, as a new plan has them. Finished stories are not among them. */
export interface Replanned extends Pick<Definition, 'stories' | 'epics'> {
  tasks: TaskPlan[];
  /** The stories whose needs are only the order of the board. */
  inOrder: Set<string>;
}

/** Other tasks may work on a story under a key of their own. */
export function isOnBoard({ plan }: Task): boolean {
  return plan.kind === 'story' && (plan.story?.key ?? plan.key) === plan.key;
}

/** Returns what gives each task's needs by the new plan, or undefined for a task that the plan does not have. */
export function needsByPlan(state: RunState, planned: Replanned | undefined): (task: Task) => string[] | undefined {
  const graph = new Map(planned?.tasks.map(({ key, needs }) => [key, needs.filter((need) => state.tasks.has(need))]));
  const original = new Set(state.plan.tasks.map(({ key }) => key));

  /**
   * For a story that follows the board's order. Its old needs may have been inferred, so they are kept, and the order
   * adds to them only if the stories around it have changed.
   */
  function keepOrder({ plan: { key }, plannedNeeds }: Task, now: string[]): string[] {
    const waitsForIt = (need: string): boolean =>
      !now.includes(need) && reachable(need, (each) => graph.get(each) ?? []).has(key);
    const open = plannedNeeds.filter((need) => taskOf(state, need).end?.kind !== 'done');
    const kept = open.filter((need) => graph.has(need) && !waitsForIt(need));
    const isNewInLine = ({ plan, plannedNeeds: its }: Task): boolean =>
      !original.has(plan.key) || plan.skip !== undefined || plan.hold !== undefined || its.includes(key);
    const hasMoved =
      !original.has(key) || kept.length < open.length || now.some((need) => isNewInLine(taskOf(state, need)));
    return hasMoved ? [...kept, ...now] : kept;
  }

  return (task) => {
    const { key } = task.plan;
    const now = graph.get(key);
    if (!now) return undefined;
    // A need on a story that has landed stays, since the user may yet take that one back.
    const stays = (need: Task | undefined): boolean =>
      need !== undefined && (need.end?.kind === 'done' || !isOnBoard(need));
    const others = [...task.plannedNeeds, ...(original.has(key) ? [] : (planned?.stories[key]?.needs ?? []))];
    const own = planned?.inOrder.has(key) ? keepOrder(task, now) : now;
    return [...new Set([...own, ...others.filter((need) => stays(state.tasks.get(need)))])];
  };
}
