import { hasPhrase } from '../text/words.ts';
import { RESOLUTION, STATUS } from './deferred-blocks.ts';
import { closeDeferredEntries, type Origin, ownEntries, UNDONE } from './deferred-edits.ts';
import { type DeferredEntry, readDeferredWork } from './deferred-entries.ts';
import { closeRaw, decodeRaw, openRaw } from './lines.ts';

/**
 * deferred-work.md once a story's code is gone: what the story had settled is open again, and what it had deferred is
 * closed. `added` are the ids of the entries that its commits brought. No entry is deleted, and repeating it changes
 * nothing.
 */
export function withStoryUndone(bytes: Buffer, origin: Origin, added: string[]): Buffer {
  const settled = readDeferredWork(bytes).filter((entry) => !entry.open && wasSettledBy(entry, origin.key));
  const reopened = settled.toReversed().reduce(reopen, bytes);
  const ids = new Set([...added, ...ownEntries(reopened, reopened, origin).map(({ id }) => id)]);
  const resolutions = new Map([...ids].map((id) => [id, `story ${origin.key} ${UNDONE}`]));
  return closeDeferredEntries(reopened, resolutions, origin.date);
}

function wasSettledBy({ text }: DeferredEntry, key: string): boolean {
  const resolution = text.split('\n').findLast((line) => RESOLUTION.test(line)) ?? '';
  return !resolution.includes(UNDONE) && hasPhrase(resolution, key);
}

function reopen(bytes: Buffer, { line, text }: DeferredEntry): Buffer {
  const raw = openRaw(bytes);
  const own = raw.lines.slice(line - 1, line - 1 + text.split('\n').length);
  const status = own.findLastIndex((each) => STATUS.test(each));
  if (status < 0) return bytes;
  raw.lines[line - 1 + status] = own[status]?.replace(STATUS, '$1open') ?? '';
  const resolution = line - 1 + own.findLastIndex((each) => RESOLUTION.test(decodeRaw(each)));
  raw.lines.splice(resolution, 1);
  raw.endings.splice(resolution - 1, 1);
  return closeRaw(raw);
}
