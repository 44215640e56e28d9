import { changesBetween } from '../../git/changes.ts';
import { withFiles } from '../../git/scratch-index.ts';
import type { Opening } from '../../journal/opening.ts';
import type { Leased } from '../../worktree/worktree.ts';

/**
 * The work as an earlier attempt found it, on the base that it has now. A diff against that shows what the story has
 * changed since, and of other stories' work only what lies in the same files.
 */
export async function earlierWork({ dir, metaDir, record }: Leased, { before, base }: Opening): Promise<string> {
  if (base === undefined || base === record.lease.base) return before;
  return withFiles({ dir, scratch: metaDir }, record.lease.base, await changesBetween(dir, base, before));
}
