import type { Layout } from '../bmad/layout.ts';
import { CONFIG_FILE } from '../config/defaults.ts';
import type { Problem } from '../problem.ts';
import { count } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import type { Epic, Story } from '../tracker/tracker.ts';
import { someKeys } from './notices.ts';
import { isRunnable } from './runnable.ts';
import { epicName } from './selection.ts';

/** Where storyloop chose the epic, the stories that could run and are not selected: those of earlier epics, and the rest. */
export function leftOut(
  all: Story[],
  selected: Story[],
  named: Story[],
  selection: string[],
): { before: Story[]; later?: number } {
  if (selection.some((word) => word.toLowerCase() !== 'next')) return { before: [] };
  const chosen = new Set(selected);
  const order = [...new Set(all.map(({ epic }) => epic))];
  const earlier = new Set(order.slice(0, Math.max(0, order.indexOf(named[0]?.epic ?? ''))));
  const left = all.filter((story) => isRunnable(story) && !chosen.has(story));
  const before = left.filter(({ epic }) => earlier.has(epic));
  return { before, later: selection.length === 0 ? left.length - before.length : undefined };
}

export function passedOver(stories: Story[], epics: Epic[]): Problem[] {
  if (stories.length === 0) return [];
  const ids = new Set(stories.map(({ epic }) => epic));
  const names = epics.filter(({ id }) => ids.has(id)).map(epicName);
  return [
    {
      message: `Work has begun in a later epic, so this passes over ${count(stories.length, 'open story', 'open stories')}: ${someKeys(stories)}.`,
      fix: `To run those: storyloop run ${names.map(shellWord).join(' ')}`,
    },
  ];
}

export function broughtAlong(selected: Story[], named: Story[]): Problem[] {
  const asked = new Set(named);
  const added = selected.filter((story) => !asked.has(story));
  if (added.length === 0) return [];
  return [
    {
      message: `Also selected, as open prerequisites: ${someKeys(added)}.`,
      fix: 'If one is built already, set it to done on the board.',
    },
  ];
}

/** `undescribed` have no text in the epics or on the board. */
export function withoutText(undescribed: Story[], storyFiles: () => Map<string, string>, layout: Layout): Problem[] {
  const runnable = undescribed.filter(isRunnable);
  const files = runnable.length > 0 ? storyFiles() : undefined;
  const bare = runnable.filter(({ key }) => !files?.has(key));
  if (!bare[0]) return [];
  const [epicsFile = `${layout.planningDir}/epics.md`] = layout.epicsFiles;
  return [
    {
      file: layout.board,
      line: bare[0].line,
      message: `No text was found for ${someKeys(bare)}: not in the epics, on the board or in a story file. An agent would have only the title to go by.`,
      fix: `Describe each in ${epicsFile}, under a heading such as "### Story ${bare[0].number ?? bare[0].key}: Title". If the text is in another file, list that under "epics" in ${CONFIG_FILE}.`,
    },
  ];
}
