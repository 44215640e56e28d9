import { hasPhrase, wordingOf } from '../text/words.ts';
import type { DeferredEntry } from './deferred-entries.ts';

// How stories and the entries of deferred-work.md name each other.

/** The line of a story's plan that names the entries which its landing closes. It lies there so that any later run finds it. */
export function closingLine(ids: string[]): string {
  return `**Closes deferred work:** ${ids.join(', ')}`;
}

/** Only the last such line counts, as an agent's text comes before ours. */
export function closedBy(storyText: string): string[] {
  const line = [
    ...storyText.matchAll(/^[ \t*_]{0,8}Closes deferred work[*_]{0,2}:(.*(?:\r?\n[ \t]*(?:DW-\d|[\da-f]{8}\b).*)*)/gim),
  ].at(-1);
  return line?.[1]?.match(/\b(?:DW-\d+|[\da-f]{8})(?:\.\d+)?\b/g) ?? [];
}

const ORIGIN = /^\W*(?:origin|source)/;

/** Whether the entry says that it was deferred from this story. */
export function comesFrom(entry: DeferredEntry, story: { key: string; number?: string }): boolean {
  return namesStory(sourceOf(entry), story, true);
}

/** The entry's heading and the lines that say where it came from. */
export function sourceOf({ heading, text }: DeferredEntry): string {
  return withoutDates([heading, ...text.split('\n').filter((line) => ORIGIN.test(line))].join('\n'));
}

/** Whether the entry speaks of this story, as in "revisit in story 2.3", apart from saying where it came from. */
export function mentions({ text }: DeferredEntry, story: { key: string; number?: string }): boolean {
  const lines = text.split('\n').filter((line) => !ORIGIN.test(line));
  return namesStory(withoutDates(lines.join('\n')), story, false);
}

/** In prose, a number with no "story" before it is more often a version or a range of lines. */
function namesStory(text: string, { key, number }: { key: string; number?: string }, isSource: boolean): boolean {
  if (/\p{L}/u.test(key) && hasPhrase(text, key)) return true;
  if (number === undefined) return false;
  const id = wordingOf(number).replaceAll(' ', '[-._]');
  const lead = isSource
    ? String.raw`(?<!\d[-._]?)`
    : String.raw`\bstor(?:y|ies)[ -](?:[\d.a-z]{3,8}(?:, ?|/| and | or )){0,9}`;
  return new RegExp(String.raw`${lead}${id}(?![\da-z]|\.\d)`, 'i').test(text);
}

/** The parts of a date could pass for a story's number. */
function withoutDates(text: string): string {
  return text.replace(/\d{4}-\d\d-\d\d/g, '');
}
