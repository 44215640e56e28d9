import type { ActiveAttempt, Ended } from '../attempt/active.ts';
import type { Findings } from '../attempt/audit.ts';
import { outcomeOfChecks, outcomeOfExit, signEarlyCrash, usageOf } from '../attempt/endings.ts';
import type { Engine } from '../attempt/engine.ts';
import { shellContext } from '../attempt/environment.ts';
import { runInPane } from '../attempt/in-pane.ts';
import { noteChangedInputs, provideInputs } from '../attempt/inputs.ts';
import { checkResult } from '../attempt/judge.ts';
import { variablesFor } from '../attempt/prompt/variables.ts';
import { worktreeFor } from '../attempt/worktree.ts';
import { writeOpening } from '../journal/opening.ts';
import type { Variables } from '../loop/variables.ts';
import { hasBegun } from '../runner/folder.ts';
import { findAgentType } from './agent-type.ts';
import type { Call } from './call.ts';
import { isolatedWorktree, mergeBack } from './call-isolation.ts';

/** An attempt at one `agent()` of a script. In the script's own worktree it costs no git command. */
export async function attemptCall(engine: Engine, given: ActiveAttempt, findings: Findings): Promise<Ended> {
  const { state, workspace } = engine;
  const { task, stepState, dir, tmp } = given;
  const { prompt, schema, isolated = false, agentType } = task.plan.call as Call;
  const { role, access, tools } = findAgentType(agentType, workspace.run.projectDir);
  const active: ActiveAttempt = { ...given, step: { ...given.step, output: schema, access, tools } };
  const shell = shellContext(workspace.tracker, active);
  const shared = await worktreeFor(engine, (state.script ?? task).plan, shell);
  const worktree = isolated ? await isolatedWorktree(engine.verifier, task.plan, shared, shell) : shared;
  if (isolated && !hasBegun(dir)) await provideInputs(engine, worktree);
  writeOpening(dir, { tmp, before: '', notes: [] });

  const variables = (): Variables & { input: object } => ({
    ...variablesFor(engine, task, stepState, {}),
    input: { prompt, isolated, role },
  });
  const exit = await runInPane(engine, active, worktree, variables);
  findings.exit = exit;
  const settled = outcomeOfExit(exit, active.step, workspace.config.stallMs);
  if (settled) return { ...usageOf(active, exit), outcome: signEarlyCrash(settled, exit, task.plan.key) };

  const output = schema === undefined ? (exit?.report.text ?? '') : exit?.report.output;
  findings.checks = await checkResult(schema, output);
  if (isolated && findings.checks.every(({ verdict }) => verdict.ok)) {
    await noteChangedInputs(engine, dir, worktree);
    findings.checks.push({ name: 'committable', verdict: await mergeBack(engine, task.plan, worktree, shared) });
  }
  return { ...usageOf(active, exit), outcome: outcomeOfChecks(findings.checks, output) };
}
