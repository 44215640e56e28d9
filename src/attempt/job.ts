import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRequest, Launch, Place } from '../agents/adapter.ts';
import { adapterFor, stubPaths } from '../agents/adapters.ts';
import type { AgentSettings } from '../config/config.ts';
import { dollarsLeft } from '../core/budget.ts';
import { ATTEMPT_FILES } from '../journal/audit.ts';
import type { Variables } from '../loop/variables.ts';
import { UserError } from '../problem.ts';
import { mask } from '../system/secrets.ts';
import type { Leased } from '../workspace/worktree.ts';
import type { Work } from './engine.ts';
import { agentEnvironment } from './environment.ts';
import { promptFor } from './prompt.ts';
import type { Job } from './runner/job.ts';

/** What the runner is to start for an agent step or a command step. */
export async function makeJob(work: Work, worktree: Leased, tmp: string, variables: Variables): Promise<Job> {
  const { engine, attempt, step } = work;
  const { config, secrets } = engine.workspace;
  const input = step.kind === 'agent' ? promptFor(work, variables, tmp) : '';
  writeFileSync(join(work.dir, ATTEMPT_FILES.prompt), mask(step.run ?? input, secrets), { mode: 0o600 });
  const settings = settingsOf(work);
  const launch: Launch = settings
    ? adapterFor(settings).launch(await agentRequest(work, worktree, tmp, settings))
    : {
        argv: ['/bin/sh', '-c', step.run ?? ''],
        env: await agentEnvironment(work, worktree, tmp, []),
        reader: { kind: 'command', options: { tmp } },
      };
  return {
    ...launch,
    title: `${attempt.task} ${attempt.step}`,
    cwd: worktree.projectDir,
    input,
    timeoutMs: step.timeoutMs,
    stallMs: settings && config.stallMs,
    secrets,
  };
}

/** Undefined where no agent makes the attempt. */
export function settingsOf({ engine, attempt, step }: Work): AgentSettings | undefined {
  if (!attempt.agent) return undefined;
  const settings = engine.workspace.config.agents[attempt.agent.name];
  if (settings) return { ...settings, mode: step.mode ?? settings.mode };
  throw new UserError({
    message: `There is no agent named "${attempt.agent.name}".`,
    fix: 'Add it under `agents` in .storyloop/config.yaml, and start a new run.',
  });
}

export async function agentRequest(
  work: Work,
  worktree: Leased,
  tmp: string,
  settings: AgentSettings,
): Promise<AgentRequest> {
  const { engine, attempt, task, step } = work;
  return {
    settings,
    model: attempt.agent?.model,
    effort: attempt.agent?.effort,
    place: placeOf(work, worktree, tmp),
    env: await agentEnvironment(work, worktree, tmp, stubPaths(settings, engine.workspace.repo.prefix)),
    access: step.access,
    tools: step.tools,
    outputSchema: step.output,
    resume: attempt.resume,
    maxUsd: dollarsLeft(engine.journal.state, task),
  };
}

export function placeOf({ engine }: Work, worktree: Leased, tmp: string): Place {
  return {
    cwd: worktree.projectDir,
    worktree: worktree.dir,
    gitCommonDir: engine.workspace.repo.commonDir,
    gitAdminDir: worktree.adminDir,
    tmp,
    readable: [],
  };
}
