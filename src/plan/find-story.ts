import { canonicalId } from '../bmad/epics.ts';
import { UserError } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';

interface Named {
  key: string;
  number?: string | undefined;
}

/** The story that a person means by a key, `2.3` or `2-3`. */
export function findStory<Story extends Named>(stories: readonly Story[], word: string): Story {
  const matches = matchStories(stories, word);
  if (matches.length > 1) {
    throw new UserError({
      message: `"${oneLine(word)}" could be ${matches.map(({ key }) => key).join(' or ')}.`,
      fix: 'Give the full key.',
    });
  }
  if (!matches[0]) throw unknownStory(stories, word);
  return matches[0];
}

/** By the closest kind of name that any story has: its key, its number, or the start of its key up to a number. */
export function matchStories<Story extends Named>(stories: readonly Story[], word: string): Story[] {
  const id = canonicalId(word);
  const tests: ((story: Story) => boolean)[] = [
    ({ key }) => key === word,
    ({ key }) => canonicalId(key) === id,
    ({ number }) => number !== undefined && canonicalId(number) === id,
    ({ key }) => /\.\d+[a-z]?$/.test(id) && /\d.*\./.test(id.slice(0, 200)) && canonicalId(key).startsWith(`${id}.`),
  ];
  for (const test of tests) {
    const matches = stories.filter(test);
    if (matches.length > 0) return matches;
  }
  return [];
}

export function unknownStory(stories: readonly Named[], word: string, otherWords: string[] = []): UserError {
  const known = [
    ...stories.flatMap(({ key, number }) => (number === undefined ? [key] : [key, number])),
    ...otherWords,
  ];
  const begun = word.length < 3 ? undefined : known.find((name) => name.startsWith(word));
  return new UserError({
    message: `There is no story "${oneLine(word)}".${begun ? ` Did you mean "${begun}"?` : didYouMean(word, known)}`,
    fix: 'Name a story by its key or its number; `storyloop plan all` lists them.',
  });
}
