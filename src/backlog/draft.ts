import { slugOf } from '../bmad/epics-keys.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { UserError } from '../problem.ts';
import { arrayOf, objectOf, TEXT } from '../text/answer-schema.ts';
import { oneLine } from '../text/plain.ts';
import { wordingOf } from '../text/words.ts';
import type { Addition } from '../tracker/tracker.ts';
import { type Backlog, extendBacklog } from './backlog.ts';

/** The answer of the `add` step. A need is the title of another new story, or the key of one on the board. */
export interface Draft {
  epic: string;
  stories: { title: string; text: string; criteria: string[]; needs: string[] }[];
  leftOut: { item: string; reason: string }[];
}

export const DRAFT_SCHEMA = objectOf({
  epic: TEXT,
  stories: arrayOf(objectOf({ title: TEXT, text: TEXT, criteria: arrayOf(TEXT), needs: arrayOf(TEXT) })),
  leftOut: arrayOf(objectOf({ item: TEXT, reason: TEXT })),
});

/** `epic` is the number of the one that they join. Without it they make a new one. */
export function additionOf(draft: Draft, epic: string | undefined): Addition {
  const places = new Map(draft.stories.map(({ title }, index) => [wordingOf(title), index]));
  return {
    stories: draft.stories.map((story) => ({
      ...story,
      needs: story.needs.map((need) => places.get(wordingOf(need)) ?? need),
    })),
    epic: epic === undefined ? { title: draft.epic } : { id: epic },
  };
}

/** All that is wrong with a draft, in words for its author. */
export async function checkDraft(backlog: Backlog, draft: Draft, epic: string | undefined): Promise<string[]> {
  if (draft.stories.length === 0)
    return draft.leftOut.length > 0 ? [] : ['There is no story, and "leftOut" does not say why.'];

  const titles = draft.stories.map(({ title }) => wordingOf(title));
  const faults = draft.stories.flatMap(({ title, criteria }, index) => {
    const existing = storyTitled(backlog, title);
    return [
      criteria.join('').trim() === '' && 'has no criterion.',
      titles.indexOf(wordingOf(title)) < index && 'is the title of two new stories.',
      existing &&
        `is on the board already, as ${existing.key}. Leave it out, or give it a title that tells them apart.`,
    ].flatMap((fault) => (fault ? `"${oneLine(title)}" ${fault}` : []));
  });
  return [...faults, ...(await faultsOfAdding(backlog, additionOf(draft, epic)))];
}

export async function faultsOfAdding(backlog: Backlog, addition: Addition): Promise<string[]> {
  try {
    await extendBacklog(backlog, addition);
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.problems.map(({ message, fix }) => `${message} ${fix}`);
  }
}

/** The stories that this draft has become, if it has been added before. */
export function addedBefore(backlog: Backlog, draft: Draft): PlannedStory[] | undefined {
  const found = draft.stories.flatMap(({ title }) => storyTitled(backlog, title) ?? []);
  return found.length > 0 && found.length === draft.stories.length ? found : undefined;
}

function storyTitled({ stories }: Backlog, title: string): PlannedStory | undefined {
  const wording = wordingOf(title);
  // The reader of the epics takes a label such as "(optional)" off a title, and the key keeps it.
  const isInKey = (key: string): boolean =>
    slugOf(title) === wording.replaceAll(' ', '-') && key.replace(/^[\d-]+/, '') === slugOf(title);
  return stories.find((story) => !story.dropped && (wordingOf(story.title) === wording || isInKey(story.key)));
}
