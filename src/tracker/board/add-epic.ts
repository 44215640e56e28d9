import { insertLines, type RawFile } from '../../bmad/lines.ts';
import type { Sprint } from '../tracker.ts';
import { collect, insertAfterEntry, lastLine, type NewChild } from './insert.ts';
import type { Branch } from './outline.ts';
import { lineOf, type Path, placeOf } from './paths.ts';
import { EPIC_ID_FIELDS, idField } from './scan-nested.ts';
import { shapedLike } from './shape.ts';

/** A board that has stories, with one more epic, laid out as the epic of its last story is. */
export function withEpic(
  raw: RawFile,
  sprint: Sprint,
  pathTo: (key: string | undefined) => Path,
  { id, title, stories }: { id: string; title: string; stories: NewChild[] },
): RawFile {
  const story = pathTo(sprint.stories.at(-1)?.key);
  const epics = sprint.epics.map(({ key }) => pathTo(key)).filter((path) => path.length > 0);
  const retrospectives = sprint.epics.flatMap(({ retrospective }) => retrospective ?? []);
  const retrospective = pathTo(retrospectives.at(-1)?.key);
  // Stories lie inside their epic, or beside it.
  const holder = epics.find((path) => story.includes(path.at(-1) as Branch));
  const model = holder ?? epics.at(-1);
  const list = placeOf(holder ?? story).parent;
  const isInList = (path: Path): boolean => path.length > 0 && placeOf(path).parent === list;
  const last = [...sprint.stories, ...sprint.others, ...sprint.epics, ...retrospectives]
    .map(({ key }) => pathTo(key))
    .filter(isInList)
    .reduce((a, b) => (lineOf(a) > lineOf(b) ? a : b));
  // Where epics have no entries, or a list of their own, a story's number is enough to say which it is in.
  if (!model || !isInList(model)) return insertAfterEntry(raw, last, stories);

  const children = holder ? heldLike(holder, story, retrospective, stories) : [];
  const added = [
    shapedLike(model, { name: nameLike(model, id), title, status: 'backlog', children }),
    ...(holder ? [] : stories),
  ];
  if (isInList(retrospective))
    added.push(shapedLike(retrospective, { name: `epic-${id}-retrospective`, status: 'optional' }));
  const edited = insertAfterEntry(raw, last, added);
  const isSetApart = !list.bracketEnd && /^\s*(#|$)/.test(raw.lines[lineOf(model) - 2] ?? '-');
  return isSetApart ? insertLines(edited, lastLine(raw.lines, placeOf(last).anchor), ['']) : edited;
}

/** What an epic holds: the stories under the fields that lead from `epic` down to `story`, and a retrospective if epics have one. */
function heldLike(epic: Path, story: Path, retrospective: Path, stories: NewChild[]): NewChild[] {
  const between = story.slice(epic.length, story.indexOf(placeOf(story).anchor));
  const held = between.reduceRight((below, { key }): NewChild[] => [{ key, value: collect(below) }], stories);
  const key = retrospective.at(-1)?.key ?? '';
  return /^retro/i.test(key) ? [...held, { key, value: 'optional' }] : held;
}

/** `2`, `E2` or `epic-2`. */
function nameLike(path: Path, id: string): string {
  const model = path.at(-1) as Branch;
  const name = model.key ?? idField(model, EPIC_ID_FIELDS)?.value ?? '';
  return `${/^(?:epic|e)?[-_ ]?(?=\d)/i.exec(name)?.[0] ?? 'epic-'}${id}`;
}
