import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import type { Plan, PlannedStory } from './plan.ts';

export interface StepAgents {
  step: string;
  /** The first is preferred, and the rest are fallbacks. */
  agents: string[];
}

export interface ShowOptions {
  jobs: number;
  /** A story may start while its needs are in review. */
  ahead?: boolean;
  /** Asked only about stories that will run. */
  agents: (story: PlannedStory) => StepAgents[];
}

/** From a key to the story's number where no other story has it, else to the key. */
export function shortNames({ sprint }: Plan): (key: string) => string {
  const names = new Map<string, string>();
  for (const [number, [story, ...others]] of groupBy(sprint.stories, (each) => each.number)) {
    if (number !== undefined && story && others.length === 0) names.set(story.key, number);
  }
  return (key) => oneLine(names.get(key) ?? key);
}
