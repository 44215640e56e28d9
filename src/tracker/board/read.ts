import { groupBy } from '../../text/group-by.ts';
import { isDropped, normaliseStatus } from '../status.ts';
import type { Epic, Sprint, Story } from '../tracker.ts';
import { type Entry, lacksStatus, unsupported } from './entry.ts';
import { classify, type Kind } from './keys.ts';
import { scanBoard } from './scan.ts';

/** Every line of a key, by key, in board order. */
export type Listings = Map<string, [Entry, ...Entry[]]>;

export function readBoard(bytes: Buffer, file: string): Sprint {
  const listings = readListings(bytes, file);
  const firsts = [...listings.values()].map(([first]) => first);
  const kinds = classify(firsts);
  const sprint: Sprint = { stories: [], epics: [], others: [] };
  const epics = new Map<string, Epic>();
  const shared = sharedNumbers(kinds);
  for (const [index, { key, line, title, description, file: storyFile, needs, blocks }] of firsts.entries()) {
    const kind = kinds[index] ?? { kind: 'other' };
    const listed = listings.get(key) ?? [];
    const status = statusOfListing(listed);
    if (kind.kind === 'other') {
      sprint.others.push({ key, status, line });
      continue;
    }
    const epic = epics.get(kind.epic) ?? { id: kind.epic };
    epics.set(epic.id, epic);
    if (kind.kind === 'story') {
      const number = kind.subNumber && shared.has(kind.number) ? kind.number + suffixOf(kind.subNumber) : kind.number;
      const hold = holdOf(listed, file);
      const dropped = listed.every((entry) => isDropped(entry.status));
      const written = { title, description, file: storyFile, declaredNeeds: needs, declaredBlocks: blocks };
      sprint.stories.push({ key, epic: epic.id, number, status, dropped, line, hold, ...written });
    } else if (kind.kind === 'epic' && !epic.key) Object.assign(epic, { key, status }, title && { title });
    else if (kind.kind === 'retrospective' && !epic.retrospective) epic.retrospective = { key, open: isOpen(status) };
    else sprint.others.push({ key, status, line });
  }
  if (sprint.stories.length === 0 && sprint.others.length > 0) throw unsupported(file, sprint.others[0]?.line);
  return { ...sprint, epics: [...epics.values()] };
}

export function readListings(bytes: Buffer, file: string): Listings {
  return groupBy(scanBoard(bytes, file), ({ key }) => key);
}

/** Lines that disagree give a status such as `done or backlog`, which is neither finished nor run. */
export function statusOfListing(listed: Entry[]): string {
  return distinctStatuses(listed).join(' or ');
}

function distinctStatuses(listed: Entry[]): string[] {
  return [...new Set(listed.map(({ status }) => normaliseStatus(status)))];
}

function holdOf(listed: Entry[], file: string): Story['hold'] {
  const [first] = listed;
  if (!first) return undefined;
  const { key, line } = first;
  if (distinctStatuses(listed).length > 1) {
    const places = listed.map((entry) => `"${entry.status}" on line ${entry.line}`).join(' and ');
    return {
      file,
      line,
      message: `${key} is listed more than once: ${places}.`,
      fix: 'Delete the line that is wrong.',
    };
  }
  if (listed.every((entry) => entry.status !== '' && entry.statusLine !== undefined)) return undefined;
  return { file, ...lacksStatus(first) };
}

function isOpen(status: string): boolean {
  return /^(optional|backlog|pending|required|ready-for-dev|in-progress|review)$/i.test(status);
}

/** `2-5-1-x` is 2.5.1, and `2-5-a-x` is 2.5a. */
function suffixOf(subNumber: string): string {
  return /^\d/.test(subNumber) ? `.${subNumber}` : subNumber.toLowerCase();
}

/**
 * The numbers that several stories have. Only for those is a key's third number part of its number, and not of its
 * slug.
 */
function sharedNumbers(kinds: Kind[]): Set<string | undefined> {
  const seen = new Set<string | undefined>();
  const shared = new Set<string | undefined>();
  for (const kind of kinds) if (kind.kind === 'story') (seen.has(kind.number) ? shared : seen).add(kind.number);
  return shared;
}
