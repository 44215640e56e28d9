import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, QUIET_GIT } from '../git/git.ts';
import { mask } from '../secrets/secrets.ts';
import { readIfPresent } from '../system/read-file.ts';
import { runShell } from '../system/shell.ts';
import { plain } from '../text/plain.ts';
import type { ShellContext } from '../verify/run-command.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { commitMessage } from './message.ts';

export type Committed =
  | { commit: string; tree: string }
  /** Only a `pre-commit` hook judges the code, so only that refusal is one for an agent to mend. */
  | { refusedBy: 'pre-commit' | 'commit-msg' | 'git'; output: string };

/** Commits what is staged, with the user's hooks and signing. */
export async function commitStaged(
  { run, env, secrets, config }: Pick<Workspace, 'run' | 'env' | 'secrets' | 'config'>,
  worktree: Leased,
  { message, key }: { message: string; key: string },
  { signal, logFile }: ShellContext,
): Promise<Committed> {
  const trace = join(worktree.metaDir, 'commit-trace');
  rmSync(trace, { force: true });
  const result = await runShell(
    ['git', ...QUIET_GIT, 'commit', '-q', '--allow-empty', '--cleanup=whitespace', '-F', '-'],
    {
      cwd: worktree.dir,
      env: { ...env, GIT_TRACE2_EVENT: trace },
      input: commitMessage(mask(plain(message), secrets), run.id, key),
      timeoutMs: config.verifyTimeoutMs,
      secrets,
      signal,
      logFile,
    },
  );
  const traced = readIfPresent(trace)?.toString() ?? '';
  rmSync(trace, { force: true });
  if (!result.ok) return { refusedBy: failedHook(traced), output: result.output };
  const [commit = '', tree = '', parent] = (
    await git(worktree.dir, ['rev-parse', 'HEAD', 'HEAD^{tree}', 'HEAD^'])
  ).split('\n');
  if (parent === worktree.record.lease.base) return { commit, tree };
  return { refusedBy: 'git', output: 'A hook made a commit of its own, so the story would not be one commit.' };
}

/** Git's exit code and text are the same for every hook; its trace names the one that failed. */
function failedHook(trace: string): 'pre-commit' | 'commit-msg' | 'git' {
  const hooks = [...trace.matchAll(/"sid":"([^"/]+)".*"child_id":(\d+),.*"hook_name":"([\w-]+)"/g)];
  const [, sid, child, name] = hooks.at(-1) ?? [];
  const passed = trace
    .split('\n')
    .some(
      (line) => line.includes(`"sid":"${sid}"`) && line.includes(`"child_id":${child},`) && line.includes('"code":0,'),
    );
  return !passed && (name === 'pre-commit' || name === 'commit-msg') ? name : 'git';
}
