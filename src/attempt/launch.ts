import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentRequest, Launch, Place } from '../agents/adapter.ts';
import { adapterFor, stubPaths } from '../agents/adapters.ts';
import type { AgentSettings } from '../agents/settings.ts';
import { budgetLeft } from '../core/budget.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { RunConfig } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { isPersonThere } from '../journal/presence.ts';
import type { Variables } from '../loop/variables.ts';
import { UserError } from '../problem.ts';
import type { PaneLaunch } from '../runner/protocol.ts';
import { mask } from '../secrets/secrets.ts';
import { newMark } from '../system/process-tree.ts';
import { saveAgentSetup } from '../takeover/agent-setup.ts';
import { layerOf } from '../verify/python/layer.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { RunFacts } from './engine.ts';
import { agentEnvironment } from './environment.ts';
import { checkMode } from './modes.ts';
import { stepContext } from './opening.ts';
import { promptFor } from './prompt/prompt.ts';
import { resultsById } from './prompt/results.ts';
import { closedPaths, writableBy } from './writes.ts';

/** What the runner is to start for an agent step or a command step. */
export async function describeLaunch(
  facts: RunFacts,
  active: ActiveAttempt,
  worktree: Leased,
  variables: Variables,
): Promise<PaneLaunch> {
  const { state, workspace } = facts;
  const { attempt, task, step, dir, tmp } = active;
  const { config, secrets, run } = workspace;
  const input = step.kind === 'agent' ? promptFor(facts, active, variables) : '';
  writeFileSync(join(dir, ATTEMPT_FILES.prompt), mask(step.run ?? input, secrets), { mode: 0o600 });
  if (step.kind === 'command')
    writeFileSync(join(tmp, 'results.json'), JSON.stringify(resultsById(facts, task, active.stepState)));
  const settings = settingsOf(config, active);
  const misfits = settings && attempt.agent ? checkMode(step, attempt.agent.name, settings) : [];
  if (misfits.length > 0) throw new UserError(misfits);
  await waitForPerson(run, attempt.task, active.signal);

  const own = budgetLeft(state, task);
  const request = settings && {
    ...(await agentRequest(workspace, active, worktree, settings)),
    closed: await closedPaths(
      worktree,
      writableBy(
        step,
        stepContext(facts, task.plan, worktree.projectDir, () => variables),
        workspace.repo.prefix,
      ),
    ),
    maxUsd: own.usd,
  };
  if (request) saveAgentSetup(dir, attempt, request, { worktree, usersEnv: workspace.env });
  const mark = newMark();
  const launch: Launch = request
    ? adapterFor(request.settings).launch({ ...request, mark })
    : {
        argv: ['/bin/sh', '-c', step.run ?? ''],
        env: await agentEnvironment(workspace, active, worktree, []),
        reader: { kind: 'command', options: { tmp } },
      };
  return {
    ...launch,
    mark,
    title: `${attempt.task} ${attempt.step}`,
    cwd: worktree.projectDir,
    input,
    timeoutMs: step.timeoutMs,
    budget: settings && { own, sharedFile: run.sharedBudget },
    stallMs: settings && config.stallMs,
    secrets,
  };
}

/** A `retry` from another terminal frees a story whose worktree a person may still be in. */
async function waitForPerson(run: RunPaths, task: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && isPersonThere(run, task)) await sleep(100);
}

/** Undefined where no agent makes the attempt. */
function settingsOf(
  { agents }: RunConfig,
  { attempt, step }: Pick<ActiveAttempt, 'attempt' | 'step'>,
): AgentSettings | undefined {
  if (!attempt.agent) return undefined;
  const settings = agents[attempt.agent.name];
  if (settings) return { ...settings, mode: step.mode ?? settings.mode };
  throw new UserError({
    message: `There is no agent named "${attempt.agent.name}".`,
    fix: 'Add it under `agents` in .storyloop/config.yaml, and start a new run.',
  });
}

async function agentRequest(
  workspace: Workspace,
  active: ActiveAttempt,
  worktree: Leased,
  settings: AgentSettings,
): Promise<AgentRequest> {
  const { attempt, step, tmp } = active;
  const env = await agentEnvironment(workspace, active, worktree, stubPaths(settings, workspace.repo.prefix));
  // What the agent installs with pip goes there.
  const writable = [...settings.writable, ...[layerOf(worktree)].filter(existsSync)];
  return {
    settings: { ...settings, writable },
    model: attempt.agent?.model,
    effort: attempt.agent?.effort,
    place: placeOf(workspace, worktree, tmp),
    env,
    access: step.access,
    tools: step.tools,
    approve: step.approve,
    // A script's calls have the web in Claude Code too.
    web: active.task.plan.kind === 'call',
    outputSchema: step.output,
    resume: attempt.resume,
  };
}

export function placeOf(
  { repo, run, start }: Pick<Workspace, 'repo' | 'run' | 'start'>,
  worktree: Leased,
  tmp: string,
): Place {
  return {
    cwd: worktree.projectDir,
    worktree: worktree.dir,
    gitCommonDir: repo.commonDir,
    gitAdminDir: worktree.adminDir,
    tmp,
    origin: { checkout: run.projectDir, commit: start },
  };
}
