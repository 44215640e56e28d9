import { join } from 'node:path';
import { readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import type { Versions } from '../text/versions.ts';
import type { Finished } from '../tracker/tracker.ts';
import { artifactCopies, listCopies, noteIgnoredFolders } from '../worktree/artifact-copies.ts';
import type { Carrier } from '../worktree/ignored-artifacts.ts';
import { carryFiles, listIgnoredArtifacts } from '../worktree/ignored-artifacts.ts';
import { listOwnStory } from '../worktree/listing.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { baseCopies, type Leased } from '../worktree/worktree.ts';
import { writeOrRemove } from './apply.ts';

/** Not `.md`, so that nothing takes the copy for a story file. */
const ASIDE = '.storyloop';

/** Takes the user's ignored artifacts to the run's tip, where the run has not changed them itself. */
export async function followArtifacts(carrier: Carrier): Promise<void> {
  const { run, tracker } = carrier;
  if (tracker) await noteIgnoredFolders(run, tracker);
  const { tip, base } = artifactCopies(run);
  carryFiles({ base, from: run.projectDir, onto: tip }, await listIgnoredArtifacts(carrier, run.projectDir));
}

/**
 * Returns a function that copies a task's ignored artifacts to the run's tip. It is synchronous, so no new story sees
 * half of them.
 */
export async function prepareToLandArtifacts(
  carrier: Carrier & Pick<Workspace, 'listings'>,
  worktree: Leased,
  finished: Finished | undefined,
): Promise<() => void> {
  const { run, tracker } = carrier;
  if (!tracker) return () => {};
  const paths = await listIgnoredArtifacts(carrier, worktree.projectDir);
  const hop = { base: baseCopies(worktree), from: worktree.projectDir, onto: artifactCopies(run).tip };
  const shared = paths.filter((path) => tracker.sharedFiles.includes(path));
  return () => {
    listOwnStory(carrier, worktree, hop.onto);
    const own = paths.filter((path) => !shared.includes(path));
    carryFiles(hop, own, (path, versions) =>
      tracker.isRegenerated(path) ? versions.changed : setAside(hop.onto, path, versions),
    );
    for (const path of shared) {
      const [base, changed, onto] = [hop.base, hop.from, hop.onto].map((dir) => readIfPresent(join(dir, path)));
      writeOrRemove(join(hop.onto, path), tracker.finish(path, { base, changed, onto }, finished));
    }
  };
}

/** Takes the run's ignored artifacts to the user's checkout. Returns where ours went because the user had edited theirs. */
export function deliverArtifacts({ run, tracker }: Carrier): string[] {
  if (!tracker) return [];
  const { tip, base } = artifactCopies(run);
  const asideSoFar = (): string[] => [...listCopies(base), ...conflicts].filter((path) => path.endsWith(ASIDE));
  const conflicts: string[] = [];
  const known = asideSoFar();
  carryFiles({ base, from: tip, onto: run.projectDir }, listCopies(tip), (path, versions) => {
    if (tracker.sharedFiles.includes(path)) return tracker.carry(path, versions);
    conflicts.push(path + ASIDE);
    return setAside(run.projectDir, path, versions);
  });
  return asideSoFar().filter((path) => !known.includes(path));
}

/** Where both have changed a file, the version that is there stays, and the story's goes beside it. */
function setAside(dir: string, path: string, { changed, onto }: Versions): Buffer | undefined {
  writeWhole(join(dir, path + ASIDE), changed ?? '');
  return onto;
}
