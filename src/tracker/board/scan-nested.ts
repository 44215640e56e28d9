import { canonicalId } from '../../bmad/epics.ts';
import { isStatusWord } from '../status.ts';
import { type Entry, FIELDS, readList, SECTION } from './entry.ts';
import { hasEntryShape, isEpicKey, isNumbered, withoutTitle, writtenEpicId } from './keys.ts';
import { type Branch, fieldOf } from './outline.ts';

/** What a list or a map holds, by its own name. `entries` are stories and epics side by side, as BMAD lists them. */
type Holds = 'epics' | 'stories' | 'entries' | 'anything';

/** The fields that name a story, best first. */
export const ID_FIELDS = [/^(story[_-]?)?key$/i, /^(story[_-]?)?id$/i, /^(story|number)$/i, /^slug$/i];
export const EPIC_ID_FIELDS = [/^(epic[_-]?)?id$/i, /^(epic|(epic[_-]?)?(number|key))$/i];

/** The entries of a board that nests its stories under epics, sprints or a list of its own, in order. */
export function scanNested(root: Branch): Entry[] {
  const entries = entriesIn(root, 'anything', undefined);
  // With no heading at all, the file itself is the list.
  const isBare = entries.every(({ nested }) => nested?.parent === root);
  return withoutMentions(isBare ? entriesIn(root, 'entries', undefined) : entries);
}

export function idField(branch: Branch, names: RegExp[]): Branch | undefined {
  return names.map((name) => fieldOf(branch, name)).find((field) => field?.value);
}

function entriesIn(parent: Branch, holds: Holds, epic: string | undefined): Entry[] {
  return parent.children.flatMap((child): Entry[] => {
    // In `- 1-1-a: backlog` the item only wraps its one field.
    const [only, other] = child.key === undefined ? child.children : [];
    const isWrapper = only?.key !== undefined && !other && !ID_FIELDS.some((name) => name.test(only.key ?? ''));
    const branch = isWrapper ? only : child;
    const { key } = branch;
    const entry = (name: string, more?: Partial<Entry['nested']>): Entry => toEntry(name, branch, parent, more);

    const list = listKind(key);
    if (branch.fault && (list || holds !== 'anything' || isEpicKey(key ?? ''))) throw branch.fault;
    if (list) return entriesIn(branch, list, list === 'epics' ? undefined : epic);
    const status = statusOf(branch)?.value ?? '';
    const name = key ?? idField(branch, holds === 'epics' ? EPIC_ID_FIELDS : ID_FIELDS)?.value;
    if (/^retro(spective)?$/i.test(name ?? '') && epic) return status ? [entry(`epic-${epic}-retrospective`)] : [];
    if (name !== undefined && isEpicKey(name) && /retro(spective)?$/i.test(name)) return [entry(name)];

    const isListedEpic = holds === 'epics' && (branch.children.length > 0 || isStatusWord(status));
    if (isListedEpic || (name !== undefined && isEpicName(name, holds))) {
      const id = epicId(name ?? fieldOf(branch, FIELDS.title)?.value ?? `${branch.start.line}`);
      const isList = branch.children[0]?.key === undefined;
      return [entry(`epic-${id}`), ...entriesIn(branch, isList ? 'stories' : 'anything', id)];
    }

    const isInList = holds === 'stories' || holds === 'entries';
    const isGroup = fieldOf(branch, FIELDS.stories) !== undefined;
    const title = isInList && status ? fieldOf(branch, FIELDS.title)?.value : undefined;
    // Beside its stories a list may hold counts and notes, which have neither a status nor the key of a story.
    const isStory =
      name === undefined
        ? title !== undefined
        : isInList
          ? (key === undefined && holds === 'stories') || hasEntryShape(name) || hasStatus(branch, status)
          : key !== undefined && isNumbered(key) && isStatusWord(status);
    if (isStory && !isGroup) {
      const named = fieldOf(branch, FIELDS.epic)?.value;
      const home = epic ?? (named ? epicId(named) : undefined);
      // `2` under epic 1 is story 1.2.
      const own = home && /^\d+[a-z]?$/i.test(name ?? '') ? `${home}-${name}` : (name ?? title ?? '');
      return [entry(own, { isStory: holds !== 'entries', epic: home })];
    }
    // A story that its epic only names would otherwise let that epic pass for complete.
    if (holds === 'stories' && epic && key === undefined && hasEntryShape(branch.value))
      return [{ ...entry(branch.value, { isStory: true, epic, word: undefined }), status: '', statusLine: undefined }];
    return entriesIn(branch, holds === 'stories' ? holds : 'anything', epic);
  });
}

function listKind(key = ''): Holds | undefined {
  if (FIELDS.stories.test(key)) return 'stories';
  if (/^epics$/i.test(key)) return 'epics';
  return SECTION.test(key) ? 'entries' : undefined;
}

/** Outside a list of entries, `epic_count` and the like are no epics. */
function isEpicName(name: string, holds: Holds): boolean {
  return holds === 'entries' ? isEpicKey(name) : holds === 'anything' && /^epic[-_ ]?\d/i.test(name);
}

function hasStatus(branch: Branch, status: string): boolean {
  return branch.children.length > 0 ? status !== '' : isStatusWord(status) && !FIELDS.status.test(branch.key ?? '');
}

function statusOf(branch: Branch): Branch | undefined {
  return branch.children.length > 0 ? fieldOf(branch, FIELDS.status) : branch;
}

/** `1`, `E1`, `EPIC-001`, `epic-1-basics` and `Epic 1: Basics` are all epic 1. */
function epicId(written: string): string {
  const bare = written.slice(0, 200).replace(/^(?:epic|e)[-_ ]?(?=\d)/i, '');
  const id = withoutTitle(writtenEpicId(bare) ?? bare.replace(/^([\d.]+)[: ].*/s, '$1'));
  return id.replace(/^0+(?=\d)/, '').replace(/[\s/\\]+/g, '-');
}

function toEntry(key: string, branch: Branch, parent: Branch, more?: Partial<Entry['nested']>): Entry {
  const { value = '', word } = statusOf(branch) ?? {};
  const listOf = (field: Branch | undefined): string[] | undefined =>
    field && [field, ...field.children].flatMap((item) => readList(item.value));
  const texts = branch.children.filter((field) => FIELDS.description.test(field.key ?? '')).flatMap(wordsIn);
  return {
    key,
    // On BMAD's flat board `pending` means a wait for something, but nested boards use it for `backlog`.
    status: /^pending$/i.test(value) ? 'backlog' : value,
    line: branch.start.line,
    statusLine: word?.line,
    title: (fieldOf(branch, FIELDS.title) ?? fieldOf(branch, /^slug$/i))?.value || undefined,
    description: texts.join('\n') || undefined,
    file: fieldOf(branch, FIELDS.file)?.value,
    needs: listOf(fieldOf(branch, FIELDS.needs)),
    blocks: listOf(fieldOf(branch, FIELDS.blocks)),
    nested: { branch, parent, word, isStory: false, ...more },
  };
}

function wordsIn({ key, value, children }: Branch): string[] {
  return [
    ...(value === '' ? [] : [key === undefined ? `- ${value}` : `${key}: ${value}`]),
    ...children.flatMap(wordsIn),
  ];
}

/** A summary or a sprint may name a story again, without its status. */
function withoutMentions(entries: Entry[]): Entry[] {
  const numberOf = ({ key }: Entry): string => canonicalId(key.slice(0, 250)).replace(/(\d[a-z]?)\.\D.*/, '$1');
  const stated = new Set(entries.filter(({ status }) => status !== '').map(numberOf));
  return entries.filter((entry) => entry.status !== '' || !entry.nested?.isStory || !stated.has(numberOf(entry)));
}
