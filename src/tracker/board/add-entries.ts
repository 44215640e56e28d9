import { slugOf } from '../../bmad/epics-keys.ts';
import { readField } from '../../bmad/fields.ts';
import { closeRaw, encodeRaw, insertLines, openRaw, type RawFile } from '../../bmad/lines.ts';
import { UserError } from '../../problem.ts';
import type { Sprint, StoryDraft } from '../tracker.ts';
import { withEpic } from './add-epic.ts';
import { withStatuses } from './edit.ts';
import { SECTION } from './entry.ts';
import { insertAfterEntry } from './insert.ts';
import type { Path } from './paths.ts';
import { pathFinder } from './paths.ts';
import { readBoard } from './read.ts';
import { shapedLike } from './shape.ts';

export interface NewEntries {
  /** A number. The epic is added too, unless the board has stories in it. */
  epic: string;
  epicTitle: string;
  /** `number` counts within the epic. */
  stories: (StoryDraft & { number: number })[];
}

/** The board with new stories in the backlog, written as its last one is, and their keys. */
export function withStories(bytes: Buffer, file: string, added: NewEntries): { bytes: Buffer; keys: string[] } {
  const sprint = readBoard(bytes, file);
  const raw = openRaw(bytes);
  const pathTo = pathFinder(bytes, file, raw);
  const sibling = sprint.stories.findLast(({ epic }) => epic === added.epic);
  const model = sibling ?? sprint.stories.at(-1);
  const keys = added.stories.map(({ number, title }) => keyLike(model?.key, added.epic, number, title));
  const path = pathTo(model?.key);
  let edited: RawFile;
  if (path.length === 0) edited = withFirstStories(raw, added.epic, keys, pathTo(lastKey(sprint)));
  else {
    const stories = added.stories.map(({ title }, at) =>
      shapedLike(path, { name: keys[at] ?? '', title, epic: added.epic, status: 'backlog' }),
    );
    edited = sibling
      ? insertAfterEntry(raw, path, stories)
      : withEpic(raw, sprint, pathTo, { id: added.epic, title: added.epicTitle, stories });
  }
  const epic = sprint.epics.find(({ id }) => id === added.epic);
  const statuses = new Map(epic?.key && epic.status === 'done' ? [[epic.key, 'in-progress']] : []);
  const result = withStatuses(closeRaw(edited), file, statuses);
  checkResult(sprint, readBoard(result, file), keys, added.epic, file);
  return { bytes: result, keys };
}

/** BMAD's own lines, for a board with no story to go by. `last` is its last entry, if it has any. */
function withFirstStories(raw: RawFile, epic: string, keys: string[], last: Path): RawFile {
  const entries = [`epic-${epic}`, ...keys].map((key) => ({ key, value: 'backlog' }));
  entries.push({ key: `epic-${epic}-retrospective`, value: 'optional' });
  if (last.length > 0) return insertAfterEntry(raw, last, entries);
  const index = raw.lines.findIndex((line) => SECTION.test(readField(line)?.key ?? ''));
  const header = raw.lines[index]?.replace(/:[ \t]*(\{ *\}|\[ *\]|null|~)/, ':') ?? '';
  const indent = `${/^[ \t]*/.exec(header)?.[0]}  `;
  const lines = entries.map(({ key, value }) => encodeRaw(`${indent}${key}: ${value}`));
  return insertLines({ ...raw, lines: raw.lines.with(index, header) }, index + 1, lines);
}

/** A new key in the form of the board's own, where those are like `S1.2` or `1-2`. Otherwise it has BMAD's form. */
function keyLike(model: string | undefined, epic: string, number: number, title: string): string {
  const [, prefix, mark] = /^(story[-_]|u?s-?|)\d+([-.])\d+[a-z]?$/i.exec(model ?? '') ?? [];
  return mark ? `${prefix}${epic}${mark}${number}` : `${epic}-${number}-${slugOf(title)}`;
}

function lastKey({ epics }: Sprint): string | undefined {
  return epics.at(-1)?.retrospective?.key ?? epics.at(-1)?.key;
}

/** Boards come in more shapes than can be foreseen, so the edit is read back before anyone relies on it. */
function checkResult(before: Sprint, result: Sprint, keys: string[], epic: string, file: string): void {
  const wanted = [...before.stories, ...keys.map((key) => ({ key, epic, status: 'backlog' }))];
  const summary = (stories: typeof wanted): string =>
    stories
      .map((story) => `${story.key} ${story.epic} ${story.status}`)
      .sort()
      .join('\n');
  if (summary(wanted) === summary(result.stories)) return;
  throw new UserError({
    file,
    message: 'New stories cannot be written into this layout of a board without changing how the others are read.',
    fix: `Add them yourself, each with the status backlog: ${keys.join(', ')}`,
  });
}
