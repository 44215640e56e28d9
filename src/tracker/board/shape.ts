import { FIELDS } from './entry.ts';
import { collect, type NewChild } from './insert.ts';
import { type Branch, fieldOf } from './outline.ts';
import { type Path, placeOf } from './paths.ts';
import { EPIC_ID_FIELDS, ID_FIELDS, idField } from './scan-nested.ts';

interface NewEntry {
  name: string;
  status: string;
  title?: string;
  /** Of a story, the epic that it is in. */
  epic?: string;
  /** Of an epic, what it holds. */
  children?: NewChild[];
}

/** An entry written as the one at `path` is: as a word or with fields, and with only the fields that that one has. */
export function shapedLike(path: Path, { name, status, title, epic, children }: NewEntry): NewChild {
  const model = path.at(-1) as Branch;
  const like = (field: Branch | undefined, value: string | undefined): NewChild[] =>
    field && value ? [{ key: field.key, value: unquoted(value) }] : [];
  const ownId = idField(model, children ? EPIC_ID_FIELDS : ID_FIELDS)?.key ?? 'id';
  const fields = [
    ...(model.key === undefined ? [{ key: ownId, value: unquoted(name) }] : []),
    ...like(fieldOf(model, FIELDS.title), title),
    ...like(fieldOf(model, FIELDS.epic), epic),
    // Only an epic can do without a status.
    ...(children ? like(fieldOf(model, FIELDS.status), status) : [{ key: 'status', value: status }]),
    ...(children ?? []),
  ];
  const own = {
    key: model.key === undefined ? undefined : unquoted(name),
    value: model.children.length > 0 ? collect(fields) : status,
  };
  return placeOf(path).anchor === model ? own : { key: undefined, value: collect([own]) };
}

/** As a number, so that YAML does not put it in quotes. */
function unquoted(text: string): string | number {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : text;
}
