import { join } from 'node:path';
import { UserError } from '../problem.ts';
import { writeWhole } from './files.ts';
import { baselineLitterFile, withSpare } from './lease.ts';
import type { ShellContext } from './setup.ts';
import { recentSnapshot } from './snapshot.ts';
import { verify, verifyLines } from './verify.ts';
import type { Workspace } from './workspace.ts';

/** Proves, before any agent is paid, that setup and the tests work on the untouched tree. Returns the test commands. */
export function checkBaseline(workspace: Workspace, commit: string, signal?: AbortSignal): Promise<string[]> {
  const shell = unattributed(workspace, signal);
  return withSpare(workspace, commit, shell, async (worktree) => {
    const verdict = await verify(workspace, worktree, await recentSnapshot(workspace, worktree), shell);
    if (!verdict.ok) {
      throw new UserError({
        message: `No agent was started, as the project fails its own tests in a fresh worktree. ${verdict.evidence}`,
        fix: 'Mend the tests and commit, or set `setup`, `verify` and `copy` (ignored files that they need) in .storyloop/config.yaml.',
      });
    }
    const { litter } = worktree.record.lease;
    if (litter.length > 0) writeWhole(baselineLitterFile(workspace), litter.join('\0'));
    return verifyLines(worktree);
  });
}

/** For commands that run on no task's behalf. */
export function unattributed({ run }: Workspace, signal?: AbortSignal): ShellContext {
  return { variables: ({ slot }) => ({ STORYLOOP_SLOT: String(slot) }), signal, logFile: join(run.dir, 'checks.log') };
}
