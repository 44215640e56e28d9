import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRequest, Environment } from '../agents/adapter.ts';
import type { AttemptStart } from '../core/events.ts';
import { stepToTakeOver } from '../core/requests.ts';
import { attemptOf, type RunState, type Task } from '../core/state.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { readRecord } from '../system/read-file.ts';
import type { Leased, WorktreeRecord } from '../worktree/worktree.ts';
import { recordFile } from '../worktree/worktree.ts';

/**
 * How an attempt's agent was set up, so that a person can take over its session. The worktree pool belongs to the
 * controller, so a second process cannot work this out again.
 */
export interface AgentSetup {
  agent: string;
  step: string;
  /** Its `env` has only what storyloop added to the user's, and so no secret. */
  request: AgentRequest;
  /** What storyloop put in the attempt's private folder, by name. */
  files: Record<string, string>;
  lease: { name: string; file: string };
}

const GIT_FILES = ['.git-ignores', '.git-config'];

export function saveAgentSetup(
  dir: string,
  attempt: AttemptStart,
  request: AgentRequest,
  { worktree, usersEnv }: { worktree: Leased; usersEnv: Environment },
): void {
  const added = Object.entries(request.env).filter(([name, value]) => usersEnv[name] !== value);
  const setup: AgentSetup = {
    agent: attempt.agent?.name ?? '',
    step: attempt.step,
    request: { ...request, env: Object.fromEntries(added) },
    files: Object.fromEntries(GIT_FILES.map((name) => [name, readFileSync(join(request.place.tmp, name), 'utf8')])),
    lease: { name: worktree.record.lease.name, file: recordFile(worktree) },
  };
  writeFileSync(join(dir, ATTEMPT_FILES.agentSetup), JSON.stringify(setup), { mode: 0o600 });
}

/** The setup of the last agent at the step to take over, with its session. Undefined if its worktree is gone. */
export function findAgentSetup(run: RunPaths, state: RunState, task: Task): AgentSetup | undefined {
  const attempts = task.attempts.map((id) => attemptOf(state, id)).reverse();
  const step = stepToTakeOver(state, task)?.rule.id;
  for (const attempt of [...attempts.filter((each) => each.step === step), ...attempts]) {
    const setup = readRecord<AgentSetup>(join(attemptDir(run, attempt), ATTEMPT_FILES.agentSetup));
    if (!setup) continue;
    if (readRecord<WorktreeRecord>(setup.lease.file)?.lease?.name !== setup.lease.name) return undefined;
    return { ...setup, request: { ...setup.request, resume: attempt.end?.session } };
  }
  return undefined;
}

/** The agent's request again, on the person's environment and with a new private folder: the old one is gone. */
export function requestFrom({ request, files }: AgentSetup, tmp: string, env: Environment): AgentRequest {
  const moved = (text: string): string => text.replaceAll(request.place.tmp, () => tmp);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(tmp, name), moved(content));
  const added = Object.fromEntries(Object.entries(request.env).map(([name, value]) => [name, moved(value)]));
  return { ...request, place: { ...request.place, tmp }, env: { ...env, ...added } };
}
