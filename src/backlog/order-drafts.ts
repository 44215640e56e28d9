import { findStory } from '../plan/find-story.ts';
import { describeCycle, findCycles } from '../plan/graph.ts';
import { type Problem, UserError } from '../problem.ts';
import { oneLine, plain } from '../text/plain.ts';
import type { Story, StoryDraft } from '../tracker/tracker.ts';

const MOST_DRAFTS = 500;
const MOST_TITLE_CHARACTERS = 200;

/** A draft with its place among the drafts as they were given. */
type Checked = StoryDraft & { index: number };

/**
 * The drafts in an order in which each follows those that it needs. Their needs become keys, and places in that order.
 * Throws one UserError with all that is wrong.
 */
export function checkDrafts(drafts: StoryDraft[], stories: Story[]): Checked[] {
  if (drafts.length === 0 || drafts.length > MOST_DRAFTS) {
    throw new UserError({ message: `There are ${drafts.length} stories to add.`, fix: `Give 1 to ${MOST_DRAFTS}.` });
  }

  const problems: Problem[] = [];
  const checked = drafts.map((draft, index): Checked => {
    const title = oneLine(draft.title);
    const refuse = (message: string, fix: string): never[] => {
      problems.push({ message: `New story ${index + 1}${title && `, "${title.slice(0, 60)}",`} ${message}`, fix });
      return [];
    };
    if (title === '' || title.length > MOST_TITLE_CHARACTERS)
      refuse('needs a title of one short line.', `Give it one of 1 to ${MOST_TITLE_CHARACTERS} characters.`);
    if ([draft.text, ...draft.criteria].join('').trim() === '') refuse('has no text.', 'Say what it is to do.');
    const needs = [...new Set(draft.needs)].flatMap((need): Checked['needs'] => {
      if (typeof need === 'number')
        return drafts[need] ? [need] : refuse(`needs new story ${need + 1}, and there is none.`, 'Remove that need.');
      try {
        return [findStory(stories, need).key];
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return refuse(
          `has a need that is unclear. ${error.problems[0]?.message}`,
          'Give the key of a story on the board.',
        );
      }
    });
    return { index, title, text: plain(draft.text), criteria: draft.criteria.map(oneLine).filter(Boolean), needs };
  });
  const amongDrafts = ({ needs }: Checked): number[] => needs.filter((need) => typeof need === 'number');
  for (const cycle of findCycles(new Map(checked.map((draft) => [`${draft.index}`, amongDrafts(draft).map(String)])))) {
    const titles = describeCycle(cycle.map((index) => `"${checked[Number(index)]?.title}"`));
    problems.push({ message: `These new stories wait for each other: ${titles}.`, fix: 'Remove one of those needs.' });
  }
  if (problems.length > 0) throw new UserError(problems);

  const ordered = new Set<Checked>();
  function place(draft: Checked): void {
    if (ordered.has(draft)) return;
    for (const need of amongDrafts(draft)) place(checked[need] as Checked);
    ordered.add(draft);
  }
  checked.forEach(place);
  const placeOf = new Map([...ordered].map(({ index }, at) => [index, at]));
  const renumber = (need: number | string): number | string =>
    typeof need === 'number' ? (placeOf.get(need) ?? 0) : need;
  return [...ordered].map((draft) => ({ ...draft, needs: draft.needs.map(renumber) }));
}
