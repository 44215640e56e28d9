import { join } from 'node:path';
import type { RunPaths } from '../journal/paths.ts';

/** A file in the folder where a run keeps what its checks have shown. */
export function recordFile({ dir }: Pick<RunPaths, 'dir'>, name: string): string {
  return join(dir, 'checked', name);
}

/** Holds the pass of the tree with this id, if it has passed. */
export function passFile(run: Pick<RunPaths, 'dir'>, treeId: string): string {
  return recordFile(run, `tree-${treeId}.json`);
}
