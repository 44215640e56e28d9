import { oneLine } from '../text/plain.ts';
import { hasPhrase, shareIn, wordingOf, wordsOf } from '../text/words.ts';
import { fieldIndent, hasText, highestId, ownLines, readBlocks, STATUS } from './deferred-blocks.ts';
import { type DeferredEntry, readDeferredWork } from './deferred-entries.ts';
import { sourceOf } from './deferred-links.ts';
import { appendLines, closeRaw, encodeRaw, insertLines, openRaw } from './lines.ts';
import type { Deferral } from './story-record.ts';

// What storyloop itself writes in deferred-work.md. Each edit keeps every other byte, and repeating it changes nothing.

/** An agent's own entry is taken to record a deferral if it has this share of the deferral's words. */
const ENOUGH_IN_COMMON = 0.6;
/**
 * The last words of an entry that was closed because its story was undone. A rebuilt story may defer the same again.
 */
export const UNDONE = 'was undone';

/** Closes the entry with this id, with the fields that bmad-loop uses. Undefined if there is none. */
export function closeDeferredEntry(
  bytes: Buffer,
  id: string,
  { date, resolution }: { date: string; resolution: string },
): Buffer | undefined {
  const entry = readDeferredWork(bytes).find((each) => each.id === id);
  if (!entry?.open) return entry && bytes;
  const raw = openRaw(bytes);
  const block = readBlocks(raw.lines).find(({ start }) => start === entry.line - 1);
  if (!block) return undefined;
  const lines = ownLines(block);
  const note = encodeRaw(`resolution: ${oneLine(resolution)}`);
  const at = lines.findLastIndex((line, index) => index > 0 && STATUS.test(line));
  const label = STATUS.exec(lines[at] ?? '')?.[1];
  if (label === undefined) {
    const indent = fieldIndent(block);
    return closeRaw(insertLines(raw, block.start + lines.length, [`${indent}status: done ${date}`, indent + note]));
  }
  raw.lines[block.start + at] = `${label}done ${date}`;
  return closeRaw(insertLines(raw, block.start + at + 1, [label.replace(/[*_]*status.*/i, '') + note]));
}

/** The ledger with these entries closed, each with its resolution. An id that it does not have is passed over. */
export function closeDeferredEntries(bytes: Buffer, resolutions: Map<string, string>, date: string): Buffer {
  return [...resolutions].reduce(
    (ledger, [id, resolution]) => closeDeferredEntry(ledger, id, { date, resolution }) ?? ledger,
    bytes,
  );
}

/** The story whose deferrals are recorded. */
export interface Origin {
  key: string;
  /** What else a heading may call it, such as its number. */
  names: string[];
  date: string;
}

/** Adds an entry, in the ledger's own form, for each deferral that has none. `base` is the ledger as the story found it. */
export function withDeferrals(
  { base, changed }: { base: Buffer | undefined; changed: Buffer | undefined },
  deferrals: Deferral[],
  origin: Origin,
): Buffer | undefined {
  const missing = unrecorded(
    deferrals,
    ownEntries(base, changed, origin).filter(({ open, text }) => open || !text.includes(UNDONE)),
  );
  if (missing.length === 0) return changed;
  const raw = openRaw(changed ?? base ?? Buffer.from('# Deferred Work\n'));
  const highest = highestId(readBlocks(raw.lines));
  const added =
    highest > 0
      ? missing.flatMap((deferral, index) => ['', ...asSection(deferral, highest + index + 1, origin)])
      : ['', `## Deferred from: story ${origin.key} (${origin.date})`, '', ...missing.map(asBullet)];
  const endsWithGap = !raw.lines.slice(-2).some(hasText);
  return closeRaw(appendLines(raw, added.slice(endsWithGap ? 1 : 0).map(encodeRaw)));
}

/** The entries that the story's agents have written or edited, and those that name the story as their source. */
export function ownEntries(
  base: Buffer | undefined,
  changed: Buffer | undefined,
  { key, names }: Origin,
): DeferredEntry[] {
  const before = new Set((base ? readDeferredWork(base) : []).map(({ text }) => text));
  const isNamed = (entry: DeferredEntry): boolean => [key, ...names].some((name) => hasPhrase(sourceOf(entry), name));
  return (changed ? readDeferredWork(changed) : []).filter((entry) => !before.has(entry.text) || isNamed(entry));
}

/** An entry stands for one deferral at most, and the closest pairs are made first. */
function unrecorded(deferrals: Deferral[], entries: DeferredEntry[]): Deferral[] {
  let missing = [...new Map(deferrals.map((deferral) => [wordingOf(deferral.text), deferral])).values()];
  const left = entries.map(({ text }) => new Set(wordsOf(text)));
  for (const least of [1, ENOUGH_IN_COMMON]) {
    missing = missing.filter(({ text }) => {
      const words = new Set(wordsOf(text));
      const fitting = left.filter((entry) => shareIn(words, entry) >= least).sort((a, b) => a.size - b.size);
      if (fitting[0]) left.splice(left.indexOf(fitting[0]), 1);
      return !fitting[0];
    });
  }
  return missing;
}

function asBullet({ kind, text, reason, location, severity }: Deferral): string {
  const why = [kind === 'task' && 'for a person', severity, reason].filter(Boolean).join('; ');
  return oneLine(`- ${text}${location ? ` [${location}]` : ''}${why && ` (${why})`}`);
}

function asSection(
  { kind, text, reason, location, severity }: Deferral,
  number: number,
  { key, date }: Origin,
): string[] {
  const why = kind === 'task' ? `Only a person can do it: ${reason}` : (reason ?? 'The review judged it minor.');
  return [
    `### DW-${number}: ${text}`,
    '',
    `origin: story ${key}, ${date}`,
    `location: ${location ?? /\[([^[\]]+)\]$/.exec(text)?.[1] ?? 'n/a'}`,
    ...(severity ? [`severity: ${severity}`] : []),
    `reason: ${why}`,
    'status: open',
  ].map(oneLine);
}
