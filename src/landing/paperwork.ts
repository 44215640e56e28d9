import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Paperwork } from '../journal/definition.ts';
import { UserError } from '../problem.ts';
import { readIfPresent } from '../system/read-file.ts';
import { sameBytes, writeWhole } from '../system/write-file.ts';
import { sha256 } from '../text/hash.ts';
import { shareIn, wordsOf } from '../text/words.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { snapshot, undoChanges } from '../worktree/snapshot.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';

// Paperwork is a commit of planning files that storyloop has written itself: a first board, or new stories.

/** Git may give a worktree other line endings than the user's checkout has. */
export function digestOf(content: Buffer): string {
  return sha256(content.toString('latin1').replaceAll('\r', ''));
}

/**
 * Writes the files in the worktree, provided that they have not changed since the edit was worked out. It is safe to
 * repeat.
 */
export function writePaperwork({ files }: Paperwork, { dir, projectDir }: Leased): void {
  for (const { path, before, content } of files) {
    const file = join(projectDir, path);
    const [found, wanted] = [readIfPresent(file), Buffer.from(content, 'base64')];
    // A first board is not needed once the user, or an earlier run, has made one.
    if (sameBytes(found, wanted) || (found && before === undefined && files.length === 1)) continue;
    if (!isInside(dir, file)) {
      const message = 'It lies behind a link that leaves the repository, so it cannot be committed.';
      throw new UserError({ file: path, message, fix: 'Put a folder in place of the link.' });
    }
    if ((found && digestOf(found)) !== before) throw changedMeanwhile(path);
    writeWhole(file, wanted);
  }
}

function isInside(dir: string, path: string): boolean {
  if (!existsSync(path)) return isInside(dir, dirname(path));
  return `${realpathSync(path)}/`.startsWith(`${realpathSync(dir)}/`);
}

/**
 * An agent may reformat the files to satisfy the project's checks. Nobody reviews that, so its other changes are
 * undone, and it may drop no words.
 */
export async function keepToPaperwork({ files }: Paperwork, workspace: Workspace, worktree: Leased): Promise<void> {
  const own = new Set(files.map(({ path }) => workspace.repo.prefix + path));
  const { changes } = await snapshot(workspace, worktree);
  await undoChanges(
    worktree,
    worktree.record.lease.base,
    changes.filter(({ path }) => !own.has(path)),
  );
  const wordsIn = (bytes: Buffer | undefined): Set<string> =>
    new Set(wordsOf(bytes?.toString() ?? '').filter((word) => /\p{L}/u.test(word)));
  for (const { path, content } of files) {
    const now = readIfPresent(join(worktree.projectDir, path));
    if (shareIn(wordsIn(Buffer.from(content, 'base64')), wordsIn(now)) === 1) continue;
    throw new UserError({
      file: path,
      message: "The project's checks refuse this file, and an agent could not satisfy them and keep its words.",
      fix: 'Have the checks pass over the planning files.',
    });
  }
}

/** A landing takes only a story's own line from the board. Of paperwork it takes the whole board. */
export function takingWholeBoard(tracker: Tracker): Tracker {
  return {
    ...tracker,
    finish(path, versions) {
      const { base, changed, onto } = versions;
      if (sameBytes(onto, base) || sameBytes(onto, changed)) return changed;
      if (path !== tracker.layout.board) return tracker.carry(path, versions);
      if (!base || sameBytes(changed, base)) return onto;
      throw changedMeanwhile(path);
    },
  };
}

function changedMeanwhile(file: string): UserError {
  return new UserError({ file, message: 'It has changed since storyloop read it.', fix: 'Commit it as you want it.' });
}
