import { join } from 'node:path';
import type { Epics } from '../bmad/epics-read.ts';
import { readInput } from '../limits.ts';
import { unlessDamaged } from '../problem.ts';
import type { Story, Tracker } from '../tracker/tracker.ts';
import type { DeclaredOf } from './declared.ts';
import { fingerprint } from './fingerprint.ts';
import type { Description, Plan } from './plan.ts';
import { withRememberedNeeds } from './remembered-needs.ts';
import { isRunnable } from './runnable.ts';

/** An answer for more stories than this would not fit in one reply of a model. */
const MOST_STORIES = 300;

export interface InferenceSources {
  dir: string;
  tracker: Tracker;
  epics: Epics;
  /** The file of remembered needs. Undefined if no needs are to be inferred. */
  file: string | undefined;
}

/** Gives these stories the needs that an earlier run has inferred, or else says what a run would have to read, if that can help. */
export function planInference(
  selected: Story[],
  declaredOf: DeclaredOf,
  sources: InferenceSources,
): { declaredOf: DeclaredOf; toInfer?: Plan['toInfer'] } {
  const stories = selected.filter(isRunnable);
  // The first story waits for nothing either way.
  const inOrder = stories.slice(1).filter((story) => declaredOf(story).source.kind === 'order');
  if (sources.file === undefined || inOrder.length === 0 || stories.length > MOST_STORIES) return { declaredOf };
  const descriptions = describe(stories, sources);
  const prints = new Map([...descriptions].map(([story, { print }]) => [story, print]));
  const remembered = withRememberedNeeds(sources.file, prints, declaredOf);
  if (remembered) return { declaredOf: remembered };
  // With only titles to go by, the agent would keep the board's order.
  if (inOrder.every((story) => descriptions.get(story)?.file === undefined)) return { declaredOf };
  return { declaredOf, toInfer: new Map([...descriptions].map(([{ key }, description]) => [key, description])) };
}

function describe(stories: Story[], { dir, tracker, epics }: InferenceSources): Map<Story, Description> {
  let files: Map<string, string> | undefined;
  function find({ key, description, line }: Story): { file?: string; line?: number; text?: string } {
    const section = epics.sectionOf.get(key);
    if (section) return section;
    if (description) return { file: tracker.layout.board, line, text: description };
    files ??= tracker.storyFiles(dir);
    const file = files.get(key);
    return file === undefined
      ? {}
      : { file, line: 1, text: unlessDamaged(() => readInput(join(dir, file), 'story file')) };
  }
  return new Map(
    stories.map((story) => {
      const { file, line, text = '' } = find(story);
      return [story, { file, line, print: fingerprint(`${story.title ?? ''} ${text}`) }];
    }),
  );
}
