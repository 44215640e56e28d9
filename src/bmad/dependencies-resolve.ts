import { groupBy } from '../text/group-by.ts';
import { parseReferences, type Reference } from './dependencies-references.ts';
import { canonicalId } from './epics.ts';
import { readKey } from './epics-keys.ts';
import type { Epics } from './epics-read.ts';
import type { ListedStory } from './listed-story.ts';

export interface Resolved {
  keys: string[];
  /** What was named and is not on the board, such as `story 9.9`. */
  unknown: string[];
}

/** Whether a story names those that come before it or those that wait for it. */
type Side = 'needs' | 'blocks';

export interface Resolver {
  /** What its section declares. Undefined where that comes to nothing without saying "None". */
  fromEpics(story: ListedStory): Resolved | undefined;
  /** The entries of a list on the board or in the plan file: keys, numbers, ranges or epics. */
  fromList(story: ListedStory, entries: readonly string[], side?: Side): Resolved;
  /** The keys of the stories that its section says it blocks. */
  blockedInEpics(story: ListedStory): string[];
}

export function createResolver(stories: readonly ListedStory[], epics: Epics): Resolver {
  const parts = new Map(stories.map((story) => [story, readKey(story.key)]));
  const namespaceOf = (story: ListedStory): string => parts.get(story)?.namespace ?? '';
  const position = new Map(stories.map((story, index) => [story, index]));
  const at = (story: ListedStory): number => position.get(story) ?? 0;
  const byKey = new Map(stories.map((story) => [story.key, story]));
  const byEpic = groupBy(stories, ({ epic }) => canonicalId(epic));
  const epicIds = [...byEpic.keys()];
  const byId = groupBy(
    stories.flatMap((story) => namesOf(story).map((name) => ({ name, story }))),
    ({ name }) => name,
  );
  let byNumber: ReturnType<typeof sortByNumber> | undefined;
  const byHeading = new Map<string, ListedStory[]>();
  for (const { file, id, removed } of epics.sections) if (removed) byHeading.set(`${file} ${id}`, []);
  for (const story of stories) {
    const section = epics.sectionOf.get(story.key);
    if (section) byHeading.set(`${section.file} ${section.id}`, [story]);
  }

  /** A split story, `2.6a`, also answers to `2.6`. Bare numbers hold within a namespace only. */
  function namesOf(story: ListedStory): string[] {
    const ids = (parts.get(story)?.readings ?? []).map(({ id }) => id);
    const names = ids.flatMap((id) => [id, id.replace(/(?<=\d)[a-z]$/, '')]);
    return [...new Set(names)].map((id) => (/^\d/.test(id) ? `${namespaceOf(story)} ${id}` : id));
  }

  /** In an epics file a number means the story under that heading, whatever the board now calls it. */
  function findStories(written: string, from: ListedStory, file: string | undefined): ListedStory[] | undefined {
    const id = canonicalId(written);
    const exact = byKey.get(written);
    if (exact) return [exact];
    const number = id.replace(/^(?:story\.|u?s\.?)(?=\d)/, '');
    const onBoard = (byId.get(`${namespaceOf(from)} ${number}`) ?? byId.get(id))?.map(({ story }) => story);
    const headed = file === undefined ? undefined : byHeading.get(`${file} ${id}`);
    if (!headed) return onBoard && (onBoard.length > 1 ? onBoard.filter((story) => story !== from) : onBoard);
    // Parts that were split off on the board have no section, and are needed with the rest.
    const splitOff = onBoard?.filter((story) => story !== from && !epics.sectionOf.has(story.key)) ?? [];
    return [...headed, ...splitOff];
  }

  function findEpic(written: string, from: ListedStory): ListedStory[] | undefined {
    const id = canonicalId(written);
    return byEpic.get(`${namespaceOf(from)}.${id}`) ?? byEpic.get(id);
  }

  function previous(what: (Reference & { kind: 'previous' })['what'], from: ListedStory): ListedStory[] {
    const epic = canonicalId(from.epic);
    if (what === 'story') return stories.slice(Math.max(0, at(from) - 1), at(from));
    if (what === 'epic') return byEpic.get(epicIds[epicIds.indexOf(epic) - 1] ?? '') ?? [];
    const earlier = (what === 'stories of its epic' ? (byEpic.get(epic) ?? []) : stories).filter(
      (story) => at(story) < at(from),
    );
    return what === 'epics' ? earlier.filter((story) => story.epic !== from.epic) : earlier;
  }

  function later(what: (Reference & { kind: 'later' })['what'], from: ListedStory): ListedStory[] {
    const after = stories.slice(at(from) + 1);
    return what === 'stories' ? after : after.filter(({ epic }) => (epic === from.epic) !== (what === 'epics'));
  }

  /** The stories that a reference means, or else the name that is not on the board. */
  function expand(reference: Reference, from: ListedStory, side: Side, file?: string): ListedStory[] | string {
    if (reference.kind === 'previous') return previous(reference.what, from);
    if (reference.kind === 'later') return later(reference.what, from);
    const { kind, id, to } = reference;
    const find = (name: string): ListedStory[] | undefined =>
      (kind === 'epic' ? findEpic(name, from) : undefined) ?? findStories(name, from, file);
    const [first, last] = [find(id), to === undefined ? [] : find(to)];
    if (!first || !last) return `${kind} ${first ? to : id}`;
    const named = to === undefined ? first : between([...first, ...last]);
    // A story needs the part of its own epic before it, and blocks the part after. A range around it does not mean itself.
    const isOnSide = (story: ListedStory): boolean => (side === 'needs' ? at(story) < at(from) : at(story) > at(from));
    if (kind === 'epic') return named.filter((story) => story.epic !== from.epic || isOnSide(story));
    return to === undefined ? named : named.filter((story) => story !== from);
  }

  /** The stories of a range. It goes by their numbers, since a board may list them in another order. */
  function between(ends: ListedStory[]): ListedStory[] {
    byNumber ??= sortByNumber(stories, (story) => {
      const number = epics.sectionOf.get(story.key)?.id ?? canonicalId(story.number ?? story.key);
      return `${namespaceOf(story)} ${story.epic} ${number.replace(/^\D+/, '')}`;
    });
    const ranks = ends.map((story) => byNumber?.rank.get(story) ?? 0).sort((a, b) => a - b);
    return byNumber.sorted.slice(ranks[0] ?? 0, (ranks.at(-1) ?? -1) + 1);
  }

  function resolve(references: readonly Reference[], from: ListedStory, side: Side, file?: string): Resolved {
    const keys = new Set<string>();
    const unknown = new Set<string>();
    let isSure = false;
    for (const reference of new Map(references.map((each) => [JSON.stringify(each), each])).values()) {
      const found = expand(reference, from, side, file);
      const doubtful = 'id' in reference && reference.doubtful === true;
      if (typeof found === 'string') {
        if (!doubtful) unknown.add(found);
        continue;
      }
      for (const story of found) if (!(doubtful && story === from)) keys.add(story.key);
      // A key that is on the board is surely meant as a story, while a bare number in prose may be a version.
      isSure ||= !('id' in reference) || !doubtful || /^\D|-/.test(reference.id);
    }
    return { keys: isSure ? [...keys] : [], unknown: [...unknown] };
  }

  return {
    fromEpics(story) {
      const section = epics.sectionOf.get(story.key);
      if (!section?.declaration) return undefined;
      const { references } = section.declaration;
      const resolved = resolve(references, story, 'needs', section.file);
      return references.length > 0 && resolved.keys.length + resolved.unknown.length === 0 ? undefined : resolved;
    },
    blockedInEpics(story) {
      const section = epics.sectionOf.get(story.key);
      return section?.blocks ? resolve(section.blocks.references, story, 'blocks', section.file).keys : [];
    },
    fromList(story, entries, side = 'needs') {
      const references = entries.flatMap((entry): Reference[] => {
        const whole: Reference[] = [{ kind: 'story', id: entry }];
        if (byKey.has(entry)) return whole;
        const epic = /^(.+-)?epic-(\S+)$/i.exec(entry.slice(0, 200));
        if (epic) return [{ kind: 'epic', id: `${epic[1] ?? ''}${epic[2]}` }];
        const parsed = parseReferences([entry]) ?? whole;
        return parsed.some((each) => 'id' in each && each.doubtful) ? whole : parsed;
      });
      return resolve(references, story, side);
    },
  };
}

function sortByNumber(
  stories: readonly ListedStory[],
  numberOf: (story: ListedStory) => string,
): { sorted: ListedStory[]; rank: Map<ListedStory, number> } {
  const sorted = stories
    .map((story) => ({ story, padded: numberOf(story).replace(/\d+/g, (digits) => digits.padStart(9, '0')) }))
    .sort((a, b) => Number(a.padded > b.padded) - Number(a.padded < b.padded))
    .map(({ story }) => story);
  return { sorted, rank: new Map(sorted.map((story, index) => [story, index])) };
}
