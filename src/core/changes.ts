import type { TaskPlan } from './run-plan.ts';

// A story that has landed is changed, or taken back, by a task of its own.

const REWORK = /\.rework(?:-\d+)?$/;

/** The key that the board has for the story which a task works on. */
export function storyKeyOf({ key, change }: Pick<TaskPlan, 'key' | 'change'>): string {
  return change?.story ?? key;
}

/** The first key for a rework of this story that is not taken. */
export function reworkKey(story: string, taken: ReadonlySet<string>): string {
  let key = `${story}.rework`;
  for (let number = 2; taken.has(key); number++) key = `${story}.rework-${number}`;
  return key;
}

export function undoKey(story: string): string {
  return `${story}.undo`;
}

/** The story whose work a commit holds, by the key in its trailer. */
export function storyOfLanding(key: string): string {
  return key.replace(REWORK, '');
}
