import type { Field } from '../../bmad/fields.ts';
import { replaceValue } from '../../bmad/fields.ts';
import { closeRaw, encodeRaw, openRaw } from '../../bmad/lines.ts';
import { UserError } from '../../problem.ts';
import { isDoneOrUnderWay, normaliseStatus } from '../status.ts';
import type { Entry } from './entry.ts';
import { lacksStatus } from './entry.ts';
import { readBoard, readListings } from './read.ts';
import { statusField } from './scan-flat.ts';

/** The board with new status words on every line of these keys, and every other byte as it was. */
export function withStatuses(bytes: Buffer, file: string, statuses: Map<string, string>): Buffer {
  const listings = readListings(bytes, file);
  const raw = openRaw(bytes);
  const edits = [...statuses].flatMap(([key, status]) =>
    (listings.get(key) ?? [])
      .filter((entry) => normaliseStatus(entry.status) !== status)
      .map((entry) => ({ ...statusPlace(entry, raw.lines, file), status })),
  );
  // One line may hold several, and an edit moves those to its right.
  for (const { index, field, status } of edits.sort((a, b) => b.field.start - a.field.start))
    raw.lines[index] = replaceValue(raw.lines[index] ?? '', field, encodeRaw(status));
  return closeRaw(raw);
}

function statusPlace(entry: Entry, lines: string[], file: string): { index: number; field: Omit<Field, 'key'> } {
  const index = (entry.statusLine ?? 0) - 1;
  const line = lines[index] ?? '';
  const word = entry.nested?.word;
  const field = word
    ? { start: word.column, value: line.slice(word.column, word.column + word.length) }
    : statusField(line);
  if (field) return { index, field };
  throw new UserError({ file, ...lacksStatus(entry) });
}

/** The board with this story in the backlog again. Its epic is in progress if work on any other story has begun. */
export function reopenStory(bytes: Buffer, file: string, key: string): Buffer {
  const { stories, epics } = readBoard(bytes, file);
  const story = stories.find((each) => each.key === key);
  if (!story) throw notOnBoard(file, key);
  const epic = epics.find(({ id }) => id === story.epic);
  const statuses = new Map([[key, 'backlog']]);
  const isBegun = stories.some((other) => other.epic === story.epic && other !== story && isDoneOrUnderWay(other));
  if (epic?.key && epic.status) statuses.set(epic.key, isBegun ? 'in-progress' : 'backlog');
  return withStatuses(bytes, file, statuses);
}

export function notOnBoard(file: string, key: string): UserError {
  return new UserError({ file, message: `${key} is not on the board.`, fix: 'Put its line back.' });
}
