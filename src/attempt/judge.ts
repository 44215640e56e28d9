import type { AgentReport } from '../agents/adapter.ts';
import { canWrite, standsFor, toolName } from '../agents/tools.ts';
import type { Json } from '../core/terms.ts';
import type { GateContext, Judged, StepContext, Verdict } from '../gates/check.ts';
import { judgeGate } from '../gates/gate.ts';
import { describeClash, findClashes } from '../landing/clashes.ts';
import type { Step } from '../loop/loop.ts';
import { toolsOf } from '../loop/loop.ts';
import { validateJson } from '../text/json-schema.ts';
import { someOf } from '../text/lists.ts';
import { workspaceFor } from '../verify/agents-worktree.ts';
import type { ShellContext } from '../verify/run-command.ts';
import { runCommand } from '../verify/run-command.ts';
import type { Verifier } from '../verify/verifier.ts';
import { checkHygiene } from '../worktree/hygiene.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { codeOnly } from '../worktree/workspace.ts';
import type { AttemptChanges } from './changes.ts';
import { codeSinceSetup } from './changes.ts';
import type { Engine } from './engine.ts';
import { checkWrites, writableBy } from './writes.ts';

/** What an attempt is judged by. */
export interface AttemptResult {
  changes: AttemptChanges;
  report: AgentReport | undefined;
  /** What the gate's checks noted before the agent started. */
  notes: Json[];
  /** Its task's key. */
  task: string;
  context: StepContext;
  /** What the story has to show other than code, and how its code is checked. */
  work: Pick<GateContext, 'writtenDocuments' | 'answered' | 'verify'>;
}

/** The checks that hold for every step, and then the step's own gate. */
export async function judge(
  { verifier, checkOutput }: Pick<Engine, 'verifier' | 'checkOutput'>,
  step: Step,
  { changes, report, notes, task, context, work }: AttemptResult,
  shell: ShellContext,
): Promise<Judged[]> {
  const changed = changes.all.map(({ path }) => path);
  const writable = writableBy(step, context, verifier.workspace.repo.prefix);
  // What the project's checks do by themselves, when the agent runs them, is undone and is no fault of the step's.
  const byChecks = new Set(codeOnly(verifier.workspace, changes.all).map(({ path }) => path));
  for (const { path } of changes.code) byChecks.delete(path);
  const changedByStep = changed.filter((path) => !byChecks.has(path));
  const own: Judged[] = [
    ...(writable ? [{ name: 'writes', verdict: checkWrites(writable, changedByStep) }] : []),
    step.access === 'read'
      ? { name: 'read-only', verdict: checkReadOnly(changed) }
      : { name: 'committable', verdict: await checkHygiene(verifier.workspace, changes.worktree, changes.now) },
    ...(step.access === 'write' ? await checkNumbers(verifier.workspace, changes) : []),
    ...checkTools(toolsOf(step), report?.toolsUsed ?? [], changed),
    ...(await checkResult(step.output, report?.output, (output) => checkOutput?.(output, task) ?? [])),
  ];
  // To `unchanged`, what `writes` allows is no change.
  const code = changes.code.filter(({ path }) => !writable?.allows(path));
  const doomed = own.some(({ verdict }) => !verdict.ok);
  const forGate = { ...gateContext(verifier, context, { ...changes, code }, shell), ...work };
  return [...own, ...(await judgeGate(step.gate, forGate, notes, doomed))];
}

async function checkNumbers(workspace: Workspace, { worktree, now }: AttemptChanges): Promise<Judged[]> {
  const evidence = (await findClashes(workspace, worktree, now.changes)).map(describeClash).join('\n');
  return evidence === '' ? [] : [{ name: 'numbers', verdict: { ok: false, evidence } }];
}

function checkReadOnly(changed: string[]): Verdict {
  return changed.length === 0
    ? { ok: true }
    : { ok: false, evidence: `This step may only read, but it changed ${someOf(changed)}. That was undone.` };
}

/** The agent's CLI is told which tools to offer. This is whether it kept to that. */
function checkTools(tools: string[] | undefined, used: string[], changed: string[]): Judged[] {
  if (!tools) return [];
  const allowed = tools.map(toolName);
  const unlisted = used.filter((name) => !allowed.some((tool) => standsFor(tool, name)));
  const faults = [
    ...(unlisted.length > 0 ? [`used ${someOf(unlisted)}`] : []),
    ...(!canWrite(tools) && changed.length > 0 ? [`changed ${someOf(changed)}`] : []),
  ];
  const evidence = `This step's tools are ${tools.join(', ')}, but the agent ${faults.join(' and ')}.`;
  return [{ name: 'tools', verdict: faults.length === 0 ? { ok: true } : { ok: false, evidence } }];
}

export async function checkResult(
  schema: Json | undefined,
  output: Json | undefined,
  checkFurther?: (output: Json) => string[] | Promise<string[]>,
): Promise<Judged[]> {
  if (schema === undefined) return [];
  const misfits = output === undefined ? ['No JSON result was given.'] : validateJson(schema, output);
  const errors = misfits.length > 0 ? misfits : ((await checkFurther?.(output ?? null)) ?? []);
  const evidence = `The result is not valid: ${errors.join('\n')}`;
  return [{ name: 'output', verdict: errors.length === 0 ? { ok: true } : { ok: false, evidence } }];
}

function gateContext(
  verifier: Verifier,
  context: StepContext,
  changes: AttemptChanges,
  shell: ShellContext,
): Omit<GateContext, keyof AttemptResult['work']> {
  const { worktree } = changes;
  return {
    ...context,
    tmp: shell.variables(worktree).STORYLOOP_TMP ?? '',
    codeChanges: async (since) => (since === 'setup' ? codeSinceSetup(verifier, changes, shell) : changes.code),

    shell: async (run) =>
      runCommand(await workspaceFor(verifier.workspace, worktree), worktree, { dir: '.', run }, shell),
  };
}
