import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readBlocks } from '../bmad/deferred-blocks.ts';
import type { DeferredEntry } from '../bmad/deferred-entries.ts';
import { closedBy, comesFrom } from '../bmad/deferred-links.ts';
import { openQuestion, readWithAnswers } from '../bmad/deferred-questions.ts';
import { openRaw } from '../bmad/lines.ts';
import { readInputBytes } from '../limits.ts';
import type { PlannedStory } from '../plan/plan.ts';
import { isOpen } from '../plan/runnable.ts';
import { select } from '../plan/selection.ts';
import { storyTexts } from '../plan/story-text.ts';
import { type Problem, UserError } from '../problem.ts';
import { splitAtCommas } from '../text/lists.ts';
import { oneLine } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import type { Backlog } from './backlog.ts';

const MOST_ENTRIES = 500;

/** deferred-work.md as a sweep finds it. Each open entry that is selected is in one of the three lists. */
export interface Ledger {
  file: string;
  bytes: Buffer;
  toSort: DeferredEntry[];
  /** An earlier sweep has put a question, and nobody has answered. */
  waiting: DeferredEntry[];
  /** An earlier sweep has made these stories, and they have not landed. */
  bundles: { story: PlannedStory; entries: DeferredEntry[] }[];
  notices: Problem[];
}

/** With `askAgain`, as for an entry that is selected by its id, one that waits for a person is sorted again. */
export function readLedger(backlog: Backlog, selection: string[], askAgain: boolean): Ledger {
  const file = backlog.tracker.layout.deferredFile;
  const path = join(backlog.dir, file);
  const bytes = existsSync(path) ? readInputBytes(path, 'deferred work') : Buffer.alloc(0);
  const entries = readWithAnswers(bytes);
  const words = splitAtCommas(selection);
  const chosen = new Set(words.length === 0 ? entries : words.flatMap((word) => selectEntries(backlog, entries, word)));
  const open = entries.filter((entry) => entry.open && chosen.has(entry));

  const stories = backlog.stories.filter(isOpen);
  const texts = storyTexts(backlog.dir, stories);
  const bundles = stories.flatMap((story) => {
    const ids = closedBy(texts.get(story.key) ?? '');
    const own = open.filter(({ id }) => ids.includes(id));
    return own.length > 0 ? { story, entries: own } : [];
  });
  const bundled = new Set(bundles.flatMap((bundle) => bundle.entries));
  const isNamed = ({ id }: DeferredEntry): boolean => words.some((word) => word.toLowerCase() === id.toLowerCase());
  const waits = (entry: DeferredEntry): boolean => !askAgain && !isNamed(entry) && openQuestion(entry) !== undefined;
  const rest = open.filter((entry) => !bundled.has(entry));
  const toSort = rest.filter((entry) => !waits(entry));
  if (toSort.length <= MOST_ENTRIES)
    return { file, bytes, toSort, waiting: rest.filter(waits), bundles, notices: unread(file, bytes, entries) };
  throw new UserError({
    file,
    message: `${toSort.length} entries are open, past the limit of ${MOST_ENTRIES} for one sweep.`,
    fix: 'Select some, as in: storyloop sweep epic-1',
  });
}

/** An id, a range of ids, or the stories that entries were deferred from, named as `run` takes them. */
function selectEntries({ stories }: Backlog, entries: DeferredEntry[], word: string): DeferredEntry[] {
  if (word.toLowerCase() === 'all') return entries;
  const [, from, to] = /^DW-(\d+)\.\.(?:DW-)?(\d+)$/i.exec(word) ?? [];
  const numberOf = ({ id }: DeferredEntry): number => Number(/^DW-(\d+)/.exec(id)?.[1]);
  const named = entries.filter(
    (entry) =>
      entry.id.toLowerCase() === word.toLowerCase() ||
      (numberOf(entry) >= Number(from) && numberOf(entry) <= Number(to)),
  );
  if (named.length > 0) return named;
  if (/^(?:DW\b|DW\d|[\da-f]{7,9}$|next$|$)/i.test(word)) {
    const ids = entries.map(({ id }) => id);
    throw new UserError({
      message: `The deferred work has no entry "${oneLine(word)}".${didYouMean(word, ids)}`,
      fix: 'Name entries by id, such as DW-3, or by the story or epic that they were deferred from.',
    });
  }
  const epics = [...new Set(stories.map(({ epic }) => epic))].map((id) => ({ id }));
  const origins = select({ stories, epics, others: [] }, [word], () => []);
  return entries.filter((entry) => origins.some((story) => comesFrom(entry, story)));
}

/** A table or prose may hold work too, and nobody should think that it has been swept. */
function unread(file: string, bytes: Buffer, entries: DeferredEntry[]): Problem[] {
  const texts = readBlocks(openRaw(bytes).lines).filter(({ kind }) => kind === 'text');
  const first = entries.length === 0 ? texts[0] : texts.find(({ lines }) => lines[0]?.startsWith('|'));
  if (!first) return [];
  const message = 'Tables and plain paragraphs are not entries, so a sweep passes over them.';
  return [{ file, line: first.start + 1, message, fix: 'If they list work, give each item a bullet of its own.' }];
}
