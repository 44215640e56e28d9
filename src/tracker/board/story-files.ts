import { posix } from 'node:path';
import { topFields } from '../../bmad/fields.ts';
import { isArchived, listMarkdown, projectPath } from '../../bmad/folders.ts';
import type { ListedStory } from '../../bmad/listed-story.ts';
import { isFolder } from '../../system/read-file.ts';
import { groupBy } from '../../text/group-by.ts';

/** Folders and words that mark a document about a story, rather than the story. */
const RELATED_FOLDER =
  /(^|\/)((code-)?reviews?|validations?|evaluations?|contexts?|retros?|retrospectives?|qa|tests?)\//i;
const RELATED_WORD = /^(reviews?|validation|context|retro|retrospective|findings)$/;
const LIKELY_RELATED_WORD =
  /^(summary|report|checklist|plan|verification|notes|prompt|result|results|decision|guide|atdd|trace|traceability|qa|test|fixes|completion)$/;
const FILLER = /^(a|an|and|the|of|for|to|with|in|on|add|create|implement|story)$/;

interface Match {
  key: string;
  /** Lower is surer. */
  rank: number;
}

/** The file of each story that has one. A file goes to one story at most. */
export function findStoryFiles(dir: string, folders: string[], stories: ListedStory[]): Map<string, string> {
  const keys = new Set(stories.map(({ key }) => key));
  // Most files are named by their key, and then no other name of any story need be worked out.
  let matchOther: ReturnType<typeof storyMatcher> | undefined;
  const match = (name: string): Match | undefined => {
    if (keys.has(name)) return { key: name, rank: 0 };
    matchOther ??= storyMatcher(stories);
    return matchOther(name);
  };
  const best = new Map<string, Match & { path: string }>();
  for (const folder of new Set(folders)) {
    for (const path of listMarkdown(dir, folder)) {
      const below = folder === '.' ? path : path.slice(folder.length + 1);
      const found = RELATED_FOLDER.test(below) ? undefined : match(posix.basename(path).slice(0, -'.md'.length));
      // An archive holds earlier sprints, whose numbers are in use again.
      if (!found || (found.rank > 0 && isArchived(below))) continue;
      const rank = isArchived(below) ? 9 : found.rank;
      if (rank < (best.get(found.key)?.rank ?? Infinity)) best.set(found.key, { ...found, rank, path });
    }
  }
  return new Map([...best].map(([key, { path }]) => [key, path]));
}

/** The board's own `story_location`, if it is a folder of this project. */
export function storyLocation(dir: string, board: Buffer): string | undefined {
  const written = topFields(board.toString()).story_location;
  const path = written ? projectPath(dir, written) : undefined;
  return path !== undefined && isFolder(dir, path) ? path : undefined;
}

function storyMatcher(stories: ListedStory[]): (name: string) => Match | undefined {
  const byName = groupBy(stories, ({ key }) => withoutLabels(wordsOf(key)).join('-'));
  const byNumber = groupBy(stories, ({ number }) => wordsOf(number ?? '').join('-'));
  const byUnprefixedName = groupBy(stories, ({ key }) => wordsOf(key.replace(/^\p{L}[^-]*-(?=\d+-\d)/u, '')).join('-'));
  return (name) => {
    const isSpec = /^spec-/i.test(name);
    const words = withoutLabels(wordsOf(name));
    const [named, rival] = byName.get(words.join('-')) ?? byUnprefixedName.get(words.join('-')) ?? [];
    if (named) return rival ? undefined : { key: named.key, rank: isSpec ? 2 : 1 };
    for (let length = Math.min(words.length, 6); length > 0; length--) {
      const numbered = byNumber.get(words.slice(0, length).join('-'));
      if (numbered) return matchBySlug(numbered, words.slice(length), length, isSpec);
    }
    return undefined;
  };
}

/** A number alone proves little, as sprints reuse them: the slug must agree too, unless there is none or BMAD chose it. */
function matchBySlug(stories: ListedStory[], slug: string[], numberLength: number, isSpec: boolean): Match | undefined {
  const scored = stories.map(({ key }) => {
    const own = withoutLabels(wordsOf(key)).slice(numberLength);
    return { key, extra: slug.filter((word) => !own.includes(word)), likeness: likeness(own, slug), own };
  });
  const [best, second] = scored.sort((a, b) => b.likeness - a.likeness);
  if (!best || best.likeness === second?.likeness) return undefined;
  const telling = isSpec ? best.extra.filter((word) => word === slug.at(-1)) : best.extra;
  if (telling.some((word) => RELATED_WORD.test(word) || (!isSpec && LIKELY_RELATED_WORD.test(word)))) return undefined;
  const isEnough = best.likeness >= 0.5 || isSpec || slug.length === 0 || best.own.length === 0;
  return isEnough ? { key: best.key, rank: 4 - best.likeness } : undefined;
}

/** The share of the shorter slug's words that the other has too. */
function likeness(one: string[], other: string[]): number {
  const [short = [], long = []] = [one, other]
    .map((words) => words.filter((word) => !FILLER.test(word)))
    .sort((a, b) => a.length - b.length);
  const shared = short.filter((word) => long.some((candidate) => candidate.slice(0, 4) === word.slice(0, 4)));
  return short.length === 0 ? 0 : shared.length / short.length;
}

function wordsOf(name: string): string[] {
  const words =
    name
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.map((word) => word.replace(/^0+(?=\d)/, ''));
}

/** `story-1-2-x`, `spec-1-2-x`, `epic-1-story-2-x` and `1.2.story` all come down to their numbers and slug. */
function withoutLabels(words: string[]): string[] {
  if (words[0] === 'epic' && words[2] === 'story') return words.filter((_, index) => index !== 0 && index !== 2);
  const rest = words[0] === 'story' || words[0] === 'spec' ? words.slice(1) : words;
  return rest.at(-1) === 'story' ? rest.slice(0, -1) : rest;
}
