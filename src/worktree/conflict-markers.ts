import { join } from 'node:path';
import type { FileChange } from '../git/changes.ts';
import { fileAt, git } from '../git/git.ts';
import { readIfPresent } from '../system/read-file.ts';
import type { Leased } from './worktree.ts';

/** Bars with no label after them are a row of a Markdown table. */
const MARKERS = /^(?:(?:<{7}|>{7})(?: |\r?$)|\|{7} [^|\s])/gm;

/** A sentence for each file that a merge of ours, or the agent itself, has left conflict markers in. */
export async function markerFaults({ dir, record }: Leased, changes: FileChange[]): Promise<string[]> {
  const { base, conflicts } = record.lease;
  const files = changes.filter(({ mode }) => mode.startsWith('100')).map(({ path }) => path);
  const faults: string[] = [];
  for (const path of new Set([...conflicts, ...files])) {
    const count = markersIn(readIfPresent(join(dir, path)));
    if (count === 0 || count <= markersIn(await fileAt(dir, base, path))) continue;
    if (conflicts.includes(path)) faults.push(`${path} still has conflict markers. Resolve them.`);
    else if (!(await hasLongerMarkers(dir, path)))
      faults.push(
        `${path} has conflict markers. Resolve them. If they are meant as text, as in a fixture, give the file \`conflict-marker-size=32\` in .gitattributes.`,
      );
  }
  return faults;
}

function markersIn(content: Buffer | undefined): number {
  return content?.includes(0) ? 0 : (content?.toString('latin1').match(MARKERS)?.length ?? 0);
}

/** A `conflict-marker-size` above 7 is git's way to say that runs of seven `<` in a file are its content. */
async function hasLongerMarkers(dir: string, path: string): Promise<boolean> {
  return Number((await git(dir, ['check-attr', '-z', 'conflict-marker-size', '--', path])).split('\0')[2]) > 7;
}
