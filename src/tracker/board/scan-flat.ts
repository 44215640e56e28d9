import { type Field, indentOf, isBlankOrComment, readField, readValue } from '../../bmad/fields.ts';
import { type Entry, FIELDS, readList, SECTION } from './entry.ts';
import { hasEntryShape, isEpicKey, isPlainStory } from './keys.ts';

const LISTS = ['needs', 'blocks', 'description', 'stories'] as const;

/** An entry whose value is on the lines below it. */
interface Block {
  entry: Entry;
  indent: number;
  isText: boolean;
  childIndent?: number;
  /** The child whose own children are being read. */
  within?: (typeof LISTS)[number];
}

/**
 * The entries under `development_status`, in order. Indentation is trusted only where a key has no value of its own.
 * Undefined if there is no such section, or if it holds lists or brackets, which take a closer reading.
 */
export function scanFlat(lines: string[]): Entry[] | undefined {
  const indents = lines.filter((line) => /development.status/i.test(line) && isSection(readField(line))).map(indentOf);
  if (indents.length === 0) return undefined;
  const sectionIndent = indents.reduce((least, indent) => Math.min(least, indent));
  const entries: Entry[] = [];
  let place: 'outside' | 'inside' | 'after a stray key' = 'outside';
  let block: Block | undefined;
  for (const [index, line] of lines.entries()) {
    if (isBlankOrComment(line) || /^(---|\.\.\.)\s*$/.test(line)) continue;
    const indent = indentOf(line);
    const field = readField(line);
    if (indent === sectionIndent && field && isSection(field)) {
      if (!/^(\{\s*\}|\[\s*\]|null|~)?$/.test(field.value)) return undefined;
      place = 'inside';
      block = undefined;
      continue;
    }
    if (place === 'outside' || (block && takeChild(block, line, field, index + 1))) continue;
    const isItem = line.startsWith('- ', indent);
    if (place === 'inside' && (isItem ? field : isBracketed(line, field))) return undefined;
    if (indent <= sectionIndent || place === 'after a stray key') {
      if (
        !field ||
        !hasEntryShape(field.key) ||
        (indent <= sectionIndent && opensBlock(field) && isEpicKey(field.key))
      ) {
        if (indent <= sectionIndent) place = field && opensBlock(field) ? 'outside' : 'after a stray key';
        continue;
      }
      place = 'inside';
    }
    const entry = field ? toEntry(line, field, index + 1) : withoutColon(line, index + 1);
    entries.push(entry);
    if (field && opensBlock(field)) block = { entry, indent, isText: field.value !== '' };
    else if (block && indent <= block.indent) block = undefined;
  }
  return entries;
}

/** Where the status word lies in a line that holds one. */
export function statusField(line: string): Omit<Field, 'key'> | undefined {
  const field = readField(line);
  if (!field?.value.startsWith('{')) return field;
  const label = /[{,][ \t]*["']?status["']?[ \t]*:/i.exec(field.value);
  if (!label) return undefined;
  const after = field.start + label.index + label[0].length;
  return readValue(line.slice(0, after) + line.slice(after).split(/[,}]/, 1)[0], after);
}

function isSection(field: Field | undefined): boolean {
  return field !== undefined && SECTION.test(field.key);
}

/** Stories between brackets, as in `epic-1: { 1-1-a: done }` or `stories: [{ id: 1-1 }]`. */
function isBracketed(line: string, field: Field | undefined): boolean {
  if (/^\s*[[{]/.test(line)) return true;
  return field !== undefined && /^[[{]/.test(field.value) && (isEpicKey(field.key) || FIELDS.stories.test(field.key));
}

function opensBlock({ value }: Field): boolean {
  return /^([|>][-+\d]*)?$/.test(value);
}

function toEntry(text: string, field: Field, line: number): Entry {
  const status = statusField(text);
  const entry: Entry = { key: field.key, status: status?.value ?? '', line, statusLine: status && line };
  const needs = field.value.startsWith('{') && /[{,] *depends[_-]on *: *(\[[^\]]*|[^,}]*)/i.exec(field.value)?.[1];
  return needs ? { ...entry, needs: readList(needs) } : entry;
}

/** A story whose colon was forgotten is still a story, or its epic would pass for complete. */
function withoutColon(text: string, line: number): Entry {
  const [word = ''] = text.trim().split(/\s/, 1);
  return { key: hasEntryShape(word) ? word : `"${text.trim()}"`, status: '', line };
}

/** Whether the line belongs to the block above it, rather than being an entry. */
function takeChild(block: Block, text: string, field: Field | undefined, line: number): boolean {
  const indent = indentOf(text);
  const { entry } = block;
  if (indent <= block.indent) return false;
  if (block.isText) return true;
  block.childIndent ??= indent;
  const isItem = text.startsWith('- ', indent);
  const isDirect = indent <= block.childIndent && !isItem;
  if (block.within === 'stories' && !isDirect) return false;
  if (block.within === 'description' && !isDirect) {
    entry.description = `${entry.description}\n${text.trim()}`.trim();
    return true;
  }
  if (isItem) {
    if (block.within === 'needs' || block.within === 'blocks')
      entry[block.within]?.push(readValue(text, indent + 1).value);
    // Stories in a list right below their epic would otherwise be dropped in silence.
    return !(indent <= block.childIndent && isEpicKey(entry.key) && entry.status === '');
  }
  if (field && hasEntryShape(field.key) && (isDirect || !hasEntryShape(entry.key) || isEpicKey(entry.key)))
    return false;
  // Stories whose keys are plain words must not pass for fields of their epic either.
  if (field && isDirect && isEpicKey(entry.key) && isPlainStory(field.key, field.value)) return false;
  if (!isDirect) return true;
  // This entry has fields, so writing a status on the key's own line would break the YAML.
  if (entry.statusLine === entry.line) entry.statusLine = undefined;
  block.within = LISTS.find((name) => FIELDS[name].test(field?.key ?? ''));
  if (block.within === 'stories' && isBracketed(text, field)) return false;
  if (!field) {
    if (entry.status === '') Object.assign(entry, { status: readValue(text, 0).value, statusLine: undefined });
  } else if (block.within === 'needs' || block.within === 'blocks') entry[block.within] = readList(field.value);
  else if (block.within === 'description')
    entry.description = `${entry.description ?? ''}\n${opensBlock(field) ? '' : field.value}`.trim();
  else if (FIELDS.file.test(field.key)) entry.file = field.value;
  else if (/^status$/i.test(field.key)) Object.assign(entry, { status: field.value, statusLine: line });
  else if (FIELDS.title.test(field.key)) entry.title = field.value;
  return true;
}
