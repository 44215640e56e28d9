import { createResolver, type Resolved, type Resolver } from '../bmad/dependencies-resolve.ts';
import type { Epics } from '../bmad/epics-read.ts';
import { UserError } from '../problem.ts';
import type { Story } from '../tracker/tracker.ts';
import { PLAN_FILE, type Source } from './plan.ts';
import type { PlanEntries } from './plan-file.ts';
import { isOpen } from './runnable.ts';

export interface Declared {
  /** Each need, with the line that declares it. Without dropped stories, which nobody waits for. */
  needs: Map<string, Source>;
  /** Where the story's own needs are listed. `order` means that they are not, or not fully: it follows the board too. */
  source: Source;
  /** The names that are not on the board, such as `story 9.9`. */
  unknown: { names: string[]; source: Source }[];
}

export type DeclaredOf = (story: Story) => Declared;

type Listed = Resolved & { source: Source };

/** "All previous stories" on every story of a large board multiplies out. */
const NEEDS_LIMIT = 1_000_000;

/** The board and the epics together, else the plan file. A story's own list is read only when it is asked for. */
export function declarations(
  stories: Story[],
  board: string,
  epics: Epics,
  entries: PlanEntries | undefined,
): DeclaredOf {
  const resolver = createResolver(stories, epics);
  const dropped = new Set(stories.filter((story) => story.dropped && !story.hold).map(({ key }) => key));
  const count = needsCounter();
  const blockers = findBlockers(stories, board, epics, resolver, count);
  const known = new Map<Story, Declared>();

  function ownLists(story: Story): Listed[] {
    const section = epics.sectionOf.get(story.key);
    const inEpics = resolver.fromEpics(story);
    const onBoard = story.declaredNeeds && resolver.fromList(story, story.declaredNeeds);
    const lists: Listed[] = [];
    if (onBoard) lists.push({ ...onBoard, source: { kind: 'board', file: board, line: story.line } });
    if (inEpics)
      lists.push({ ...inEpics, source: { kind: 'epics', file: section?.file, line: section?.declaration?.line } });
    return lists;
  }

  function planEntry(story: Story): Listed[] {
    const entry = entries?.needs.get(story.key);
    if (!entry) return [];
    const resolved = resolver.fromList(story, entry.needs);
    // An inferred entry that names a story since renamed is out of date, and must not stand in the way of inferring again.
    if (entry.inferred && resolved.unknown.length > 0) return [];
    return [{ ...resolved, source: { kind: 'plan', file: PLAN_FILE, line: entry.line, inferred: entry.inferred } }];
  }

  function declare(story: Story): Declared {
    const own = ownLists(story);
    // A list that names something unknown does not say all that the story needs.
    const isWhole = own.length > 0 && own.every(({ unknown }) => unknown.length === 0);
    const planned = isWhole ? [] : planEntry(story);
    const deciding = isWhole ? (own.find(({ keys }) => keys.length > 0) ?? own[0]) : planned[0];
    const needs = new Map<string, Source>();
    const lists = [...planned, ...own];
    for (const { keys, source } of [...lists, ...(blockers.get(story.key) ?? [])])
      for (const key of keys) if (!dropped.has(key)) needs.set(key, source);
    for (const { keys, source } of lists) count(keys.length, source);
    const unknown = (planned.length > 0 ? planned : own)
      .filter((list) => list.unknown.length > 0)
      .map(({ unknown: names, source }) => ({ names, source }));
    return { needs, source: deciding?.source ?? { kind: 'order' }, unknown };
  }

  return (story) => {
    const declared = known.get(story) ?? declare(story);
    known.set(story, declared);
    return declared;
  };
}

/** By key, the open stories that say they block it. */
function findBlockers(
  stories: Story[],
  board: string,
  epics: Epics,
  resolver: Resolver,
  count: ReturnType<typeof needsCounter>,
): Map<string, Omit<Listed, 'unknown'>[]> {
  const blockers = new Map<string, Omit<Listed, 'unknown'>[]>();
  function add(story: Story, blocked: string[], source: Source): void {
    count(blocked.length, source);
    const blocker = { keys: [story.key], source };
    for (const key of blocked) if (key !== story.key) blockers.get(key)?.push(blocker) ?? blockers.set(key, [blocker]);
  }
  for (const story of stories.filter(isOpen)) {
    const section = epics.sectionOf.get(story.key);
    if (section?.blocks)
      add(story, resolver.blockedInEpics(story), { kind: 'epics', file: section.file, line: section.blocks.line });
    if (story.declaredBlocks) {
      const { keys } = resolver.fromList(story, story.declaredBlocks, 'blocks');
      add(story, keys, { kind: 'board', file: board, line: story.line });
    }
  }
  return blockers;
}

function needsCounter(): (more: number, source: Source) => void {
  let total = 0;
  return (more, { file, line }) => {
    total += more;
    if (total <= NEEDS_LIMIT) return;
    throw new UserError({
      file,
      line,
      message: `The selected stories pass the limit of ${NEEDS_LIMIT} declared needs here.`,
      fix: 'Select fewer stories, or declare direct needs in place of "all previous".',
    });
  };
}
