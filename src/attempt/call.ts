import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { readInput } from '../limits.ts';
import type { Variables } from '../loop/variables.ts';
import type { Call } from '../workflow/call.ts';
import { claudeFolders } from '../workflow/find.ts';
import { writeRecord } from '../workspace/files.ts';
import type { Findings } from './audit.ts';
import { isolatedWorktree, mergeBack } from './call-isolation.ts';
import { outcomeOfExit } from './endings.ts';
import type { Ended, Work } from './engine.ts';
import { checkOutput, outcomeOfChecks } from './judge.ts';
import { type Opening, worktreeFor } from './opening.ts';
import { runInPane, usageOf } from './session.ts';
import { variablesFor } from './variables.ts';

/** Claude Code's own agent types that cannot edit. */
const READING_TYPES = ['Explore', 'Plan'];

/** An attempt at one `agent()` of a script. In the script's own worktree it costs no git command. */
export async function attemptCall(given: Work, tmp: string, findings: Findings): Promise<Ended> {
  const { engine, task, progress, dir } = given;
  const { prompt, schema, isolated = false, agentType = '' } = task.plan.call as Call;
  const access = READING_TYPES.includes(agentType) ? 'read' : 'write';
  const work: Work = { ...given, step: { ...given.step, output: schema, access } };
  const shared = await worktreeFor({ ...work, task: engine.journal.state.script ?? task }, tmp);
  const worktree = isolated ? await isolatedWorktree(work, shared, tmp) : shared;
  writeRecord(join(dir, ATTEMPT_FILES.opening), { tmp, before: '', notes: [] } satisfies Opening);
  const variables = (): Variables & { input: object } => ({
    ...variablesFor(engine, task, progress),
    input: { prompt, isolated, role: roleOf(work, agentType) },
  });

  const exit = await runInPane(work, worktree, tmp, variables, findings);
  const settled = outcomeOfExit(exit, work.step, engine.workspace.config.stallMs);
  if (settled) return { ...usageOf(work, exit), outcome: settled };
  const output = schema === undefined ? (exit?.report.text ?? '') : exit?.report.output;
  findings.checks = await checkOutput(work, output);
  if (isolated && findings.checks.every(({ verdict }) => verdict.ok)) {
    findings.checks.push({ name: 'committable', verdict: await mergeBack(work, worktree, shared) });
  }
  return { ...usageOf(work, exit), outcome: outcomeOfChecks(findings.checks, output) };
}

/** A subagent's definition goes into the prompt, so that any agent can play it. */
function roleOf({ engine }: Work, agentType: string): string {
  if (!/^[\w:.-]+$/.test(agentType) || agentType === 'general-purpose') return '';
  const file = claudeFolders(engine.workspace.run.projectDir, 'agents')
    .map((folder) => join(folder, `${agentType}.md`))
    .find((each) => existsSync(each));
  return file ? readInput(file, 'step file').trim() : `You are the "${agentType}" agent.`;
}
