import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../agents/adapter.ts';
import { storyKeyOf } from '../core/changes.ts';
import { git, REFTABLE_WAIT_MS } from '../git/git.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { worktreeEnvironment } from '../verify/agents-worktree.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { ignoreRules } from '../worktree/ignores.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased, Worktree } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';

/** The STORYLOOP_* variables. They are the only way that a story's text reaches a command. */
function attemptVariables(
  tracker: Tracker | undefined,
  { task, attempt, tmp }: ActiveAttempt,
  worktree: Worktree,
): Environment {
  const story = task.plan.kind === 'story' ? storyKeyOf(task.plan) : undefined;
  const absolute = (path: string | undefined): string => (path === undefined ? '' : join(worktree.projectDir, path));
  return {
    STORYLOOP_STORY: story ?? '',
    STORYLOOP_EPIC: task.plan.epic ?? '',
    STORYLOOP_STEP: attempt.step,
    STORYLOOP_ATTEMPT: String(attempt.number),
    STORYLOOP_SLOT: String(worktree.slot),
    STORYLOOP_BOARD: absolute(tracker?.layout.board),
    STORYLOOP_STORY_FILE: absolute(story && tracker?.storyFile(worktree.projectDir, story).path),
    STORYLOOP_TMP: tmp,
  };
}

export function shellContext(tracker: Tracker | undefined, active: ActiveAttempt): ShellContext {
  return {
    variables: (worktree) => attemptVariables(tracker, active, worktree),
    signal: active.signal,
    logFile: join(active.dir, ATTEMPT_FILES.checks),
  };
}

/** All of an agent's or a command step's environment. `stubs` are the files that its sandbox will put in the worktree. */
export async function agentEnvironment(
  workspace: Workspace,
  active: ActiveAttempt,
  worktree: Leased,
  stubs: string[],
): Promise<Environment> {
  const { tmp } = active;
  const { tracker, repo } = workspace;
  const env = await worktreeEnvironment(workspace, worktree);
  const [ignores, config] = [join(tmp, '.git-ignores'), join(tmp, '.git-config')];
  writeFileSync(ignores, ignoreRules(workspace, worktree, stubs));
  writeFileSync(config, await guardRails(repo.top, ignores));
  const index = Number(env.GIT_CONFIG_COUNT ?? 0);
  // This config is included only in our worktrees, so tests that make repositories of their own are not affected.
  const ours = dirname(worktree.adminDir).replace(/[\\*?[]/g, '\\$&');
  return {
    ...env,
    ...attemptVariables(tracker, active, worktree),
    HUSKY: '0',
    GIT_CONFIG_COUNT: String(index + 1),
    [`GIT_CONFIG_KEY_${index}`]: `includeIf.gitdir:${ours}/.path`,
    [`GIT_CONFIG_VALUE_${index}`]: config,
  };
}

/**
 * The git config that guards against accidents: a push, and hooks such as lint-staged, which use the stash that is
 * shared with the user.
 */
async function guardRails(top: string, ignores: string): Promise<string> {
  const remotes = await git(top, ['remote']);
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&')}"`;
  return [
    '[url "/storyloop/never/pushes/"]\npushInsteadOf =',
    ...remotes
      .split('\n')
      .filter(Boolean)
      .map((name) => `[remote ${quoted(name)}]\nreceivepack = false`),
    `[core]\nhooksPath = /dev/null\nignoreStat = false\nexcludesFile = ${quoted(ignores)}`,
    '[commit]\ngpgsign = false',
    '[gc]\nauto = 0',
    `[reftable]\nlockTimeout = ${REFTABLE_WAIT_MS}`,
    '[maintenance]\nauto = false\n',
  ].join('\n');
}
