import { oneLine } from '../text/plain.ts';
import { wordingOf } from '../text/words.ts';
import { appendLines, closeRaw, encodeRaw, openRaw } from './lines.ts';
import { withoutPassingVerdicts } from './story-edits.ts';
import { readTasks } from './story-file.ts';
import { readStoryRecord } from './story-record.ts';

// What a rework or an undo writes in the file of a story that has landed. Each edit keeps every other byte.

/** Adds a wish as a criterion with an open task. They go at the end, as a spec's own criteria may not be edited. */
export function withWish(bytes: Buffer, wish: string, date: string): Buffer {
  const number = (bytes.toString().match(/^## Rework \d/gm)?.length ?? 0) + 1;
  const lines = [
    ...['', `## Rework ${number} (${date})`, ''],
    ...['A person asked for this after the story had landed. Where it contradicts what is above, it holds.', ''],
    ...[`### Acceptance Criteria (rework ${number})`, '', `1. ${oneLine(wish)}`, ''],
    ...[`### Tasks (rework ${number})`, '', `- [ ] Meet the criterion of rework ${number}, and test it`],
  ];
  return closeRaw(appendLines(openRaw(bytes), lines.map(encodeRaw)));
}

export function hasWish(text: string, wish: string): boolean {
  const wording = (words: string): string => wordingOf(words) || oneLine(words);
  return readStoryRecord(text).criteria.some((criterion) => wording(criterion) === wording(wish));
}

/** Unticks the tasks and drops the passing verdicts, for an undo that cannot restore the earlier file from git. */
export function withTasksOpen(bytes: Buffer): Buffer {
  const raw = openRaw(withoutPassingVerdicts(bytes));
  for (const { line, text } of readTasks(closeRaw(raw).toString()).filter(({ done }) => done)) {
    if (!/\[review\]/i.test(text)) raw.lines[line - 1] = raw.lines[line - 1]?.replace(/\[[^\]]+\]/, '[ ]') ?? '';
  }
  return closeRaw(raw);
}
