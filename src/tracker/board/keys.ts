import { isStatusWord } from '../status.ts';
import type { Entry } from './entry.ts';

type StoryKind = { kind: 'story'; epic: string; number?: string; subNumber?: string };

export type Kind = { kind: 'epic' | 'retrospective'; epic: string } | StoryKind | { kind: 'other' };

/** A key names a file and a branch, so a longer one could never be run. */
const MOST_KEY_CHARACTERS = 250;

const EPIC = /^(?:((?:\p{L}[\p{L}\d]*-){1,3})epic[-_]?(?=\d)|epic(?:[-_]|(?=\d)))(.+)$/iu;
const RETROSPECTIVE = /[-_ ]retro(?:spective)?$/i;
const NUMBERED = /^(\p{L}[\p{L}\d]*-(?=\d+[-.]\d)|\p{L}+(?=\d))?(\d+(?:\.\d+(?=-\d))?[a-z]?)[-._](?=\d)/iu;
const OWN_NUMBER = /^(\d+[a-z]?(?:[.·]\d+[a-z]?)*)(?:[-_](\d+[a-z]?|[a-z])(?=[-_]|$))?/i;
const TICKET = /^(?:[A-Z][A-Z\d]*-\d+[A-Za-z]?(?=-|$)|[a-z]+-\d+[a-z]?$)/;
const STORY_PREFIX = /^story[-_ ]|^epic-(?=\d+-story-\d)/i;
const NEVER_STORY = /^(?:\d{4}-\d\d-\d\d|(?:\d+-)?spike-|tech-spec-)|[/\\]/i;
/** Fields that say how an epic or the whole project stands. */
const SUMMARY =
  /^(?:(?:current|overall|project|sprint|epic|dev|development|review|qa|status|state|phase|progress)[-_ ]?)+$/i;
/** As in `S1.2` and `US-1.2`. */
const STORY_INITIALS = /^u?s-?(?=\d+\.\d)/i;

/** What each key stands for. A key is judged among the others: by the epics declared, and by the epic above it. */
export function classify(entries: Entry[]): Kind[] {
  const written = new Set(entries.flatMap(({ key }) => (RETROSPECTIVE.test(key) ? [] : (writtenEpicId(key) ?? []))));
  const declared = new Map([...written].map((id) => [withoutTitle(id).toLowerCase(), withoutTitle(id)]));
  let above: string | undefined;
  return entries.map(({ key, status, nested }): Kind => {
    if (key.length > MOST_KEY_CHARACTERS) return { kind: 'other' };
    const id = writtenEpicId(key.replace(RETROSPECTIVE, ''));
    if (id !== undefined) {
      const epic = declared.get(withoutTitle(id).toLowerCase()) ?? id;
      if (epic !== id && written.has(epic)) return { kind: 'other' };
      if (RETROSPECTIVE.test(key)) return { kind: 'retrospective', epic };
      above = epic;
      return { kind: 'epic', epic };
    }
    if (NEVER_STORY.test(key)) return { kind: 'other' };
    const isOptional = /^optional$/i.test(status);
    const numbered = numberedStory(nested?.isStory ? key.replace(STORY_INITIALS, '') : key, declared, above);
    if (numbered && !(isOptional && RETROSPECTIVE.test(key)))
      return { ...numbered, epic: nested?.epic ?? numbered.epic };
    // The retrospective of one story or of a theme is never run.
    if (RETROSPECTIVE.test(key)) return { kind: 'other' };
    const ticket = TICKET.exec(key)?.[0];
    if (nested?.isStory) return { kind: 'story', epic: nested.epic ?? 'stories', number: ticket };
    // Above the first epic of a board that has some, plain words are the board's own notes.
    const isPlain = (above !== undefined || written.size === 0) && isPlainStory(key, status);
    if (!ticket && !STORY_PREFIX.test(key) && !isPlain) return { kind: 'other' };
    return { kind: 'story', epic: above ?? 'stories', number: ticket };
  });
}

/** Whether a key is an entry by its form alone, wherever it is indented. */
export function hasEntryShape(key: string): boolean {
  if (key.length > MOST_KEY_CHARACTERS || NEVER_STORY.test(key)) return false;
  return /^story-/i.test(key) || (isEpicKey(key) && !/^epic_\D/i.test(key)) || NUMBERED.test(key) || TICKET.test(key);
}

/** Any key may be a story's. Without a number that shows it, its value must be a status. */
export function isPlainStory(key: string, status: string): boolean {
  if (key.length > MOST_KEY_CHARACTERS || SUMMARY.test(key) || !/^[\p{L}\p{N}]/u.test(key)) return false;
  return isStatusWord(status) || (/\d.*-\p{L}/u.test(key) && /^[a-z][a-z_-]{0,30}$/.test(status));
}

export function isNumbered(key: string): boolean {
  return hasEntryShape(key) && NUMBERED.test(key.replace(STORY_PREFIX, ''));
}

export function isEpicKey(key: string): boolean {
  return writtenEpicId(key) !== undefined;
}

export function writtenEpicId(key: string): string | undefined {
  const match = key.length > MOST_KEY_CHARACTERS || STORY_PREFIX.test(key) ? null : EPIC.exec(key);
  return match ? `${match[1] ?? ''}${match[2]}` : undefined;
}

/** `epic-2-checkout` heads the stories `2-1-…`. */
export function withoutTitle(id: string): string {
  return /^(\d+(?:[.-]\d+)?)-\p{L}/u.exec(id)?.[1] ?? id;
}

function numberedStory(key: string, declared: Map<string, string>, above: string | undefined): StoryKind | undefined {
  const name = STORY_PREFIX.test(key) ? key.replace(STORY_PREFIX, '').replace(/^(\d+)-story-/i, '$1-') : key;
  const cut = [...name.matchAll(/[-._](?=\d)/g)].findLast(
    // In `2.5-1-x` the dot is part of the epic's id, even where only epic 2 is declared.
    ({ index }) => declared.has(name.slice(0, index).toLowerCase()) && !/^\.\d+-\d+-/.test(name.slice(index)),
  )?.index;
  const shape = NUMBERED.exec(name);
  const prefix = cut === undefined ? shape?.[0].slice(0, -1) : name.slice(0, cut);
  const own = prefix === undefined ? null : OWN_NUMBER.exec(name.slice(prefix.length + 1));
  if (prefix === undefined || !own?.[1]) return undefined;
  // `se1-2-x` under `supp-epic-1` abbreviates that epic; `01-02-x` under `epic-1` pads it.
  const isAbove = above !== undefined && Number(above.split('-').at(-1)) === Number(shape?.[2]);
  const isShorthand = isAbove && (shape?.[1] !== undefined || /^\d+$/.test(above));
  return {
    kind: 'story',
    epic: declared.get(prefix.toLowerCase()) ?? (isShorthand ? above : prefix),
    number: `${prefix.replace(/^(\d+)-(?=\d)/, '$1.')}.${own[1].replaceAll('·', '.')}`.toLowerCase(),
    subNumber: own[2],
  };
}
