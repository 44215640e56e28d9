import { join } from 'node:path';
import { closeDeferredEntries } from '../bmad/deferred-edits.ts';
import { closedBy } from '../bmad/deferred-links.ts';
import { readIfPresent } from '../system/read-file.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { writeOrRemove } from './apply.ts';

/** Closes the entries that a story's plan names, in its worktree's deferred-work.md, which the landing then merges. */
export function closeEntriesOf(
  { key, text }: { key: string; text: string },
  { layout }: Tracker,
  projectDir: string,
  date: string,
): void {
  const ids = closedBy(text);
  const file = join(projectDir, layout.deferredFile);
  const ledger = ids.length > 0 ? readIfPresent(file) : undefined;
  if (ledger) writeOrRemove(file, closeDeferredEntries(ledger, new Map(ids.map((id) => [id, `story ${key}`])), date));
}
