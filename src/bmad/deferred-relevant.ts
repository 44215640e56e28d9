import { wordsOf } from '../text/words.ts';
import type { DeferredEntry } from './deferred-entries.ts';
import { closedBy, mentions } from './deferred-links.ts';

/** A ledger can be longer than a prompt should be. The entries that a story closes are shown whatever their number. */
const MOST_SHOWN = 12;
const MOST_CHARACTERS = 1500;

/** An entry whose words are less like a story's than this is mostly about something else. */
const LEAST_SIMILARITY = 0.14;

const CODE_NAME = /[\w-]{2,80}\.[a-z]{1,5}\b(?<!\.md)|\b[a-zA-Z][a-z\d]{1,40}(?:[A-Z]|_[a-z])\w{1,80}/g;

interface PlannedAs {
  key: string;
  number?: string;
  title: string;
  text: string;
}

export interface RelevantEntry extends Pick<DeferredEntry, 'id' | 'text' | 'line'> {
  /** The story's landing closes it. */
  closes: boolean;
}

/** The open entries that a story closes, then those that name it, then those with most of its words and names of code. */
export function entriesTouching(entries: DeferredEntry[], story: PlannedAs): RelevantEntry[] {
  const open = entries.filter((entry) => entry.open);
  const ids = new Set(closedBy(story.text));
  const own = open.filter(({ id }) => ids.has(id));
  // After a sweep, every other entry belongs to another story or waits for a person.
  if (ids.size > 0) return own.map(({ id, text, line }) => ({ id, text, line, closes: true }));

  const similarity = similarityTo(`${story.title}\n${story.text}`, entries);
  return open
    .map((entry) => ({ entry, score: similarity(entry) + Number(mentions(entry, story)) }))
    .filter(({ score }) => score >= LEAST_SIMILARITY)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SHOWN)
    .map(({ entry: { id, text, line } }) => ({ id, text: clipped(text), line, closes: false }));
}

/** The cosine of two sets of terms, in which a term weighs more the fewer entries have it. */
function similarityTo(text: string, entries: DeferredEntry[]): (entry: DeferredEntry) => number {
  const terms = new Map(entries.map((entry) => [entry, termsOf(entry.text)]));
  const counts = new Map<string, number>();
  for (const own of terms.values()) for (const term of own) counts.set(term, (counts.get(term) ?? 0) + 1);
  const weight = (term: string): number =>
    (term.startsWith('`') ? 4 : 1) * Math.log(1 + (entries.length + 1) / (counts.get(term) ?? 1)) ** 2;
  const total = (some: Iterable<string>): number => [...some].reduce((sum, term) => sum + weight(term), 0);
  const wanted = termsOf(text);
  const length = total(wanted);
  return (entry) => {
    const own = terms.get(entry) ?? [];
    return total([...own].filter((term) => wanted.has(term))) / Math.sqrt(total(own) * length) || 0;
  };
}

/** The first letters of each word, so that "exports" meets "exported", and whole names of files and functions. */
function termsOf(text: string): Set<string> {
  const words = wordsOf(text).filter((word) => word.length > 3 && /\p{L}/u.test(word));
  const names = text.match(CODE_NAME) ?? [];
  return new Set([...words.map((word) => word.replace(/s$/, '').slice(0, 6)), ...names.map((name) => `\`${name}`)]);
}

function clipped(text: string): string {
  return text.length <= MOST_CHARACTERS ? text : `${text.slice(0, MOST_CHARACTERS)} […]`;
}
