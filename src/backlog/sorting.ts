import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { closeDeferredEntries } from '../bmad/deferred-edits.ts';
import type { DeferredEntry } from '../bmad/deferred-entries.ts';
import { closingLine } from '../bmad/deferred-links.ts';
import { withQuestions } from '../bmad/deferred-questions.ts';
import { arrayOf, objectOf, TEXT } from '../text/answer-schema.ts';
import { groupBy } from '../text/group-by.ts';
import { oneLine } from '../text/plain.ts';
import type { Addition } from '../tracker/tracker.ts';
import type { Backlog } from './backlog.ts';
import { faultsOfAdding } from './draft.ts';

/** The answer of the `sweep` step. */
export interface Sorting {
  mended: { id: string; file: string; evidence: string }[];
  stories: { title: string; text: string; entries: { id: string; criterion: string }[] }[];
  forPerson: { id: string; question: string }[];
}

export const SORTING_SCHEMA = objectOf({
  mended: arrayOf(objectOf({ id: TEXT, file: TEXT, evidence: TEXT })),
  stories: arrayOf(objectOf({ title: TEXT, text: TEXT, entries: arrayOf(objectOf({ id: TEXT, criterion: TEXT })) })),
  forPerson: arrayOf(objectOf({ id: TEXT, question: TEXT })),
});

export const MOST_IN_BUNDLE = 8;

/** Each entry has to be looked up in the code, and one session has room for only so many. */
const BATCH = { entries: 40, characters: 60_000 };

/** Batches of about one size, for sessions side by side. Neighbours stay together, as they are about the same code. */
export function inBatches(entries: DeferredEntry[]): DeferredEntry[][] {
  const shareOf = ({ text }: DeferredEntry): number => Math.max(1 / BATCH.entries, text.length / BATCH.characters);
  const total = entries.reduce((sum, entry) => sum + shareOf(entry), 0);
  // The sum of many shares is not exact.
  const size = total / Math.ceil(total - 1e-9);
  let sum = 0;
  const batches = groupBy(entries, (entry) => {
    sum += shareOf(entry);
    return Math.floor((sum - shareOf(entry) / 2) / size);
  });
  return [...batches.values()];
}

/** All that is wrong with the sorting of these entries, in words for its author. */
export async function checkSorting(backlog: Backlog, entries: DeferredEntry[], sorting: Sorting): Promise<string[]> {
  const { mended, stories, forPerson } = sorting;
  const bundled = stories.flatMap((story) => story.entries);
  const given = groupBy([...mended, ...bundled, ...forPerson], ({ id }) => id);
  const ids = entries.map(({ id }) => id);
  const isInProject = (path: string): boolean =>
    path !== '' && !isAbsolute(path) && !path.startsWith('..') && existsSync(join(backlog.dir, path));
  const blank = (text: string): boolean => oneLine(text) === '';
  const faults = [
    ...ids.map((id) => !given.has(id) && `The entry ${id} is in no list.`),
    ...[...given].map(([id, uses]) => uses.length > 1 && `The entry ${id} appears more than once.`),
    ...[...given.keys()].map(
      (id) => !ids.includes(id) && `"${oneLine(id)}" is not the id of an entry that you were given.`,
    ),
    ...mended.map(({ id, evidence }) => blank(evidence) && `${id} has no evidence.`),
    ...mended.map(
      ({ id, file }) =>
        !isInProject(file.replace(/:[\d,-]+$/, '')) &&
        `The file of ${id}, "${oneLine(file)}", is not a path from this folder.`,
    ),
    ...bundled.map(({ id, criterion }) => blank(criterion) && `${id} has no criterion.`),
    ...forPerson.map(({ id, question }) => blank(question) && `${id} has no question.`),
    ...stories.map(
      ({ title, entries: { length } }) =>
        (length === 0 || length > MOST_IN_BUNDLE) && `"${oneLine(title)}" must have 1 to ${MOST_IN_BUNDLE} entries.`,
    ),
  ].flatMap((fault) => fault || []);
  return faults.length > 0 || stories.length === 0 ? faults : faultsOfAdding(backlog, bundlesOf(sorting, ''));
}

export function joinSortings(sortings: Sorting[]): Sorting {
  return {
    mended: sortings.flatMap(({ mended }) => mended),
    stories: sortings.flatMap(({ stories }) => stories),
    forPerson: sortings.flatMap(({ forPerson }) => forPerson),
  };
}

/** Each entry becomes a criterion, so that the review gives a verdict on it before the landing closes it. */
export function bundlesOf({ stories }: Sorting, date: string): Addition {
  return {
    epic: { title: `Deferred work, ${date}` },
    stories: stories.map(({ title, text, entries: own }) => ({
      title,
      text: `${text.trim()}\n\n${closingLine(own.map(({ id }) => id))}`,
      criteria: own.map(({ criterion }) => criterion),
      needs: [],
    })),
  };
}

/** The ledger with the mended entries closed, and the questions put. */
export function sortedLedger(bytes: Buffer, { mended, forPerson }: Sorting, date: string): Buffer {
  const resolutions = mended.map(
    ({ id, file, evidence }) => [id, `a sweep found it mended: ${evidence} (${file})`] as const,
  );
  const closed = closeDeferredEntries(bytes, new Map(resolutions), date);
  return withQuestions(closed, new Map(forPerson.map(({ id, question }) => [id, question])));
}
