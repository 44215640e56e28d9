import { groupBy } from '../text/group-by.ts';
import { epicOf, type Section } from './epics.ts';
import { type KeyParts, readKey } from './epics-keys.ts';
import type { ListedStory } from './listed-story.ts';

type Keyed = [ListedStory, KeyParts];

interface Pair {
  story: ListedStory;
  namespace: string;
  section: Section;
  /** From 0 to 1; undefined where the key and the heading cannot be compared. */
  likeness: number | undefined;
}

const ALIKE = 0.45;
const SAME = 0.8;
/** How many stories of a file it takes to show whether keys follow its titles. */
const PATTERN = 3;
/** More sections than this under one number say nothing, and would make the join quadratic. */
const MAX_CANDIDATES = 64;
const FILLER = new Set(['a', 'an', 'and', 'the', 'of', 'for', 'to', 'with', 'in', 'on', 'story']);

/**
 * Each story's section, by key. Candidates are found by number and chosen by title, because products on one board
 * reuse numbers and boards get renumbered.
 * In doubt a story gets none: that costs speed, while a wrong one misleads an agent.
 */
export function joinSections(stories: readonly ListedStory[], sections: readonly Section[]): Map<string, Section> {
  const keyed = stories.map((story): Keyed => [story, readKey(story.key)]);
  const pairs = pairsByNumber(keyed, sections);
  const homes = homeNamespaces(pairs, new Set(keyed.map(([, { namespace }]) => namespace)));
  const atHome = (pair: Pair): boolean => homes.get(pair.section.file) === pair.namespace;
  const joined = new Map<string, Section>();
  const taken = new Set<Section>();
  const isFree = ({ story, section }: Pair): boolean => !joined.has(story.key) && !taken.has(section);

  function take(candidates: Pair[]): void {
    for (const pair of candidates.sort(bestFirst)) {
      if (!isFree(pair)) continue;
      joined.set(pair.story.key, pair.section);
      taken.add(pair.section);
    }
  }

  take(pairs.filter((pair) => atHome(pair) && isSame(pair)));
  const titled = groupBy(taken, ({ file }) => file);
  const left = keyed.filter(([{ key }]) => !joined.has(key));
  const unclaimed = sections.filter((section) => !taken.has(section));
  take(unambiguous(pairsByTitle(left, unclaimed).filter(atHome)));
  take(unambiguous(pairs.filter((pair) => isFree(pair) && isSame(pair))));

  // On a board whose keys are made from the titles, a file with no matching title belongs to another sprint,
  // and a key that shares no word with its heading is another story that has reused the number.
  const comparable = groupBy(
    pairs.filter((pair) => pair.likeness !== undefined),
    ({ section }) => section.file,
  );
  const followed = (file: string): number => titled.get(file)?.length ?? 0;
  const isAnother = ({ likeness, section: { file } }: Pair): boolean =>
    followed(file) === 0
      ? titled.size > 0 && (comparable.get(file)?.length ?? 0) >= PATTERN
      : likeness === 0 && followed(file) >= PATTERN;
  const plausible = pairs.filter((pair) => isFree(pair) && atHome(pair) && !isAnother(pair));
  take(plausible.filter((pair) => (pair.likeness ?? 0) >= ALIKE));
  take(unambiguous(plausible.filter(isFree)));
  return joined;
}

function isSame({ likeness = 0 }: Pair): boolean {
  return likeness >= SAME;
}

function pairsByNumber(stories: Keyed[], sections: readonly Section[]): Pair[] {
  const byId = groupBy(sections, ({ id }) => id);
  return stories.flatMap(([story, { namespace, readings }]) => {
    return readings.flatMap(({ id, slug }) => {
      // A heading that spells out the key, or its namespace, is a match whatever its title.
      const spelled = /^\D/.test(id) && (namespace !== '' || slug === '');
      return few(byId.get(id)).map((section) => ({
        story,
        namespace,
        section,
        likeness: spelled ? 1 : likeness(story.title ?? slug, section.title),
      }));
    });
  });
}

/** Stories that the board renumbered: the very title anywhere, or nearly that title in the same epic. */
function pairsByTitle(stories: Keyed[], sections: readonly Section[]): Pair[] {
  if (stories.length === 0) return [];
  const byTitle = groupBy(sections, ({ title }) => wordsOf(title).join(' '));
  const byEpic = groupBy(sections, ({ id }) => epicOf(id));
  return stories.flatMap(([story, { namespace, readings }]) => {
    const { id = '', slug = '' } = readings.find((reading) => /^\d/.test(reading.id) && reading.slug !== '') ?? {};
    const words = wordsOf(story.title ?? slug);
    const name = words.join(' ');
    if (!/\p{L}{2}/u.test(name)) return [];
    const isNear = ({ title }: Section): boolean =>
      words.length > 1 && wordsOf(title).length > 1 && (likeness(name, title) ?? 0) >= SAME;
    const candidates = byTitle.has(name) ? few(byTitle.get(name)) : few(byEpic.get(epicOf(id))).filter(isNear);
    return candidates.map((section) => ({ story, namespace, section, likeness: 1 }));
  });
}

function few(sections: Section[] = []): Section[] {
  return sections.length > MAX_CANDIDATES ? [] : sections;
}

/** The namespace that each file describes: the only one, or the one that its titles and its path speak for. */
function homeNamespaces(pairs: readonly Pair[], namespaces: Set<string>): Map<string, string> {
  const homes = new Map<string, string>();
  for (const [file, inFile] of groupBy(pairs, ({ section }) => section.file)) {
    const pathWords = wordsOf(file);
    const [best, second] = [...groupBy(inFile, ({ namespace }) => namespace)]
      .map(([namespace, own]) => ({
        namespace,
        votes: own.filter(isSame).length + (pathWords.includes(namespace) ? 1.5 : 0),
      }))
      .sort((a, b) => b.votes - a.votes);
    if (best && (namespaces.size === 1 || best.votes > (second?.votes ?? 0))) homes.set(file, best.namespace);
  }
  return homes;
}

/** The pairs that have no rival. Copies of a section, as in a whole file beside its shards, are not rivals. */
function unambiguous(pairs: Pair[]): Pair[] {
  const differing = (groups: Map<unknown, Pair[]>, of: (pair: Pair) => string): Pair[] =>
    [...groups.values()].filter((group) => new Set(group.map(of)).size > 1).flat();
  const rivals = new Set([
    ...differing(
      groupBy(pairs, ({ story }) => story),
      ({ section }) => `${section.id} ${section.title}`,
    ),
    ...differing(
      groupBy(pairs, ({ section }) => section),
      ({ story }) => story.key,
    ),
  ]);
  return pairs.filter((pair) => !rivals.has(pair));
}

/** Among copies, the one that declares its needs, then the fullest: the other is a summary. */
function bestFirst(a: Pair, b: Pair): number {
  return (
    (b.likeness ?? 0) - (a.likeness ?? 0) ||
    Number(a.section.removed) - Number(b.section.removed) ||
    Number(b.section.declaration !== undefined) - Number(a.section.declaration !== undefined) ||
    b.section.text.length - a.section.text.length
  );
}

/** Mostly the share of the shorter name's words that the other has, as slugs are shortened titles. */
function likeness(slug: string, title: string): number | undefined {
  const [ours, theirs] = [stemsOf(slug), stemsOf(title)];
  if (ours.size === 0 || theirs.size === 0) return undefined;
  const shared = [...ours].filter((stem) => theirs.has(stem)).length;
  const [fewer, more] = [Math.min(ours.size, theirs.size), Math.max(ours.size, theirs.size)];
  // One word, or words in another script, prove nothing by differing.
  if (shared === 0 && (fewer < 2 || /[a-z]/.test(slug) !== /[a-z]/i.test(title))) return undefined;
  return (0.9 * shared) / fewer + (0.1 * shared) / more;
}

function stemsOf(text: string): Set<string> {
  return new Set(wordsOf(text).map((word) => word.slice(0, 4)));
}

function wordsOf(text: string): string[] {
  const folded = text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  return (folded.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word));
}
