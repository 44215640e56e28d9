import { groupBy } from '../text/group-by.ts';
import type { Versions } from '../text/versions.ts';
import { shareIn, wordsOf } from '../text/words.ts';
import {
  type Block,
  hasText,
  headingAfter,
  highestId,
  idOf,
  isEntry,
  ownLines,
  RESOLUTION,
  readBlocks,
  STATUS,
  withId,
} from './deferred-blocks.ts';
import { isOpen } from './deferred-entries.ts';
import { mergeEntry } from './deferred-merge.ts';
import { appendLines, closeRaw, decodeRaw, insertLines, openRaw, type RawFile } from './lines.ts';

/** The share of an entry's words that it must keep to be the same entry. */
const KEPT_BY_AN_EDIT = 0.6;
/** Past this many comparisons the file was rewritten, and what differs is appended. */
const MOST_COMPARISONS = 1_000_000;

/**
 * Makes in `onto` the edits that `changed` made to its entries, and appends what it added, under new ids where theirs
 * are taken. Nothing is ever deleted: an agent that overwrites the file must not cost other stories their notes.
 */
export function carryDeferredWork({ base, changed, onto }: Versions): Buffer | undefined {
  if (!changed) return onto;
  if (!onto && !base) return changed;
  const [before, after] = [readBlocks(base ? openRaw(base).lines : []), readBlocks(openRaw(changed).lines)];
  let target = openRaw(onto ?? Buffer.alloc(0));
  const ours = successors(before, after);
  const theirs = successors(before, readBlocks(target.lines));
  const known = new Set<Block>();
  // Two stories may each have created the file, and it needs only one title.
  const [title, theirTitle] = [after[0], readBlocks(target.lines)[0]];
  if (!base && title?.lines[0]?.startsWith('# ') && theirTitle && contentOf(title) === contentOf(theirTitle))
    known.add(title);
  const edits: { at: Block; lines: string[] }[] = [];
  for (const [old, now] of ours) {
    const at = theirs.get(old);
    const isEdited = contentOf(old) !== contentOf(now) || isOpen(old) !== isOpen(now);
    if (at || !isEdited) known.add(now);
    if (at && isEdited) edits.push({ at, lines: mergeEntry(old, now, at) });
  }
  for (const { at, lines } of edits.sort((a, b) => b.at.start - a.at.start)) target = replaced(target, at, lines);
  return closeRaw(withRuns(target, runsOutside(after, known)));
}

/** For each block of the base, the one that it has become: itself, or an entry with its id or most of its words. */
function successors(base: Block[], later: Block[]): Map<Block, Block> {
  const pairs = new Map<Block, Block>();
  const taken = new Set<Block>();
  const pair = (old: Block, now: Block | undefined): void => {
    if (!now) return;
    pairs.set(old, now);
    taken.add(now);
  };
  const left = (): [Block[], Block[]] => [
    base.filter((block) => !pairs.has(block)),
    later.filter((block) => !taken.has(block)),
  ];

  for (const keyOf of [identityOf, idOf]) {
    const [olds, nows] = left();
    const byKey = groupBy(nows.toReversed(), keyOf);
    for (const old of olds.filter((each) => keyOf(each) !== undefined)) pair(old, byKey.get(keyOf(old))?.pop());
  }
  const [olds = [], nows = []] = left().map((blocks) =>
    blocks.filter(isEntry).map((block) => ({ block, words: subjectOf(block) })),
  );
  for (const old of olds.length * nows.length > MOST_COMPARISONS ? [] : olds) {
    const [best] = nows
      .filter(({ block }) => !taken.has(block) && !(idOf(block) && idOf(old.block)))
      .map(({ block, words }) => ({ block, share: shareIn(old.words, words) }))
      .sort((a, b) => b.share - a.share);
    if (best && best.share >= KEPT_BY_AN_EDIT) pair(old.block, best.block);
  }
  return pairs;
}

/** The words of an entry without its status and resolution, so that closing or reopening it leaves them the same. */
function subjectOf(block: Block): Set<string> {
  const lines = contentOf(block)
    .split('\n')
    .filter((line, index) => index === 0 || !(STATUS.test(line) || RESOLUTION.test(line)));
  return new Set(wordsOf(decodeRaw(lines.join('\n'))));
}

function replaced(file: RawFile, block: Block, lines: string[]): RawFile {
  const count = ownLines(block).length;
  const grown = insertLines(file, block.start + count, lines.slice(count));
  grown.lines.splice(block.start, count, ...lines.slice(0, count));
  grown.endings.splice(block.start, Math.max(0, count - lines.length));
  return grown;
}

/**
 * The new blocks, grouped with their neighbours so that two entries which share lines both arrive whole.
 * An entry with an id is a group of its own.
 */
function runsOutside(blocks: Block[], known: Set<Block>): Block[][] {
  const runs: Block[][] = [[]];
  for (const block of blocks) {
    if (known.has(block)) runs.push([]);
    else if (idOf(block)) runs.push([block], []);
    else runs.at(-1)?.push(block);
  }
  return runs.filter((run) => run.length > 0);
}

function withRuns(target: RawFile, runs: Block[][]): RawFile {
  const blocks = readBlocks(target.lines);
  const present = new Set([
    ...blocks.flatMap((block) => [identityOf(block), contentOf(block)]),
    ...neighboursOf(blocks),
  ]);
  const numbered = new Set(blocks.filter(idOf).map(withoutId));
  const isPresent = (run: Block[]): boolean =>
    run.some((block) => idOf(block) && numbered.has(withoutId(block))) ||
    [...run.map(identityOf), ...neighboursOf(run)].every((mark) => present.has(mark));
  const ids = new Set(blocks.map(idOf));
  let highest = highestId(blocks);
  const withFreeId = (block: Block): Block => {
    if (!idOf(block)) return block;
    const free = ids.has(idOf(block)) ? withId(block, `DW-${highest + 1}`) : block;
    ids.add(idOf(free));
    highest = Math.max(highest, highestId([free]));
    return free;
  };

  let heading = headingAfter(blocks.at(-1));
  const added = runs.flatMap((run) => {
    if (isPresent(run)) return [];
    const [first] = run;
    const lead = first?.heading !== undefined && first.heading !== heading ? ['', first.heading, ''] : [];
    heading = run.some(({ kind }) => kind === 'heading') ? headingAfter(run.at(-1)) : (first?.heading ?? heading);
    const lines = run.flatMap((block) => withFreeId(block).lines);
    return [
      ...(lead.length === 0 && first?.followsGap ? [''] : lead),
      ...lines.slice(0, lines.findLastIndex(hasText) + 1),
    ];
  });
  if (added.length === 0) return target;
  const endsWithGap = !target.lines.slice(-2).some(hasText);
  return appendLines(target, endsWithGap && added[0] === '' ? added.slice(1) : added);
}

function identityOf(block: Block): string {
  // The heading is cut, or a huge one would be copied for every block below it.
  return block.heading === undefined
    ? contentOf(block)
    : `${block.heading.slice(0, 500).trimEnd()}\r${contentOf(block)}`;
}

/** Each pair of adjacent blocks. It shows whether a group is in the file as a whole, or only scattered over it. */
function neighboursOf(blocks: Block[]): string[] {
  const wordings = blocks.map(contentOf);
  return wordings.slice(1).map((wording, index) => `${wordings[index]}\n\n${wording}`);
}

function withoutId(block: Block): string {
  return contentOf(withId(block, ''));
}

function contentOf({ lines }: Block): string {
  return lines
    .filter(hasText)
    .map((line) => line.trimEnd())
    .join('\n');
}
