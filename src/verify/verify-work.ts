import type { Remark } from '../core/terms.ts';
import type { Verdict } from '../gates/check.ts';
import { someOf } from '../text/lists.ts';
import { listLeftOut } from '../worktree/left-out.ts';
import type { SetUp } from '../worktree/prepare.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { commandLine, commandsIn } from './commands.ts';
import { failingTests } from './known-failures.ts';
import { MEND_TASK } from './mend.ts';
import { withoutOutputs } from './outputs.ts';
import { knownFailuresAt } from './passes.ts';
import type { ShellContext } from './run-command.ts';
import { setUp } from './setup.ts';
import type { Verifier } from './verifier.ts';
import type { VerifyRequest } from './verify.ts';
import { verify } from './verify.ts';

// What ties the checks to the worktree in which a task's agents work.

/** The setup of an agent's worktree. What the checks create is ignored there, since the agent will run them too. */
export function setupForAgents(
  { workspace, baseline }: Pick<Verifier, 'workspace' | 'baseline'>,
  shell: ShellContext,
): SetUp {
  return async (worktree) => {
    const commands = await commandsIn(worktree.projectDir, workspace);
    const { excluded, generated } = await setUp(
      workspace,
      worktree,
      { commands, copies: workspace.copied.files },
      shell,
    );
    return { excluded, generated: [...new Set([...generated, ...Object.keys(baseline?.created ?? {})])] };
  };
}

/** The checks that work in this worktree has to pass, as command lines, and what failed before it began. */
export async function checksOf(
  verifier: Verifier,
  worktree: Leased,
): Promise<{ checks: string[]; failing: { tests: string[]; checks: string[] } }> {
  const { workspace } = verifier;
  const [commands, known] = await Promise.all([
    commandsIn(worktree.projectDir, workspace),
    knownFailuresAt(verifier, worktree.record.lease.base),
  ]);
  const leftOut = isMending(workspace, worktree) ? [] : known.red;
  return {
    checks: commands.verify.map(commandLine).filter((line) => !leftOut.includes(line)),
    failing: { tests: failingTests(known), checks: known.red },
  };
}

function isMending({ run }: Pick<Workspace, 'run'>, { record }: Leased): boolean {
  return record.lease.name === leaseName(run.id, MEND_TASK);
}

/** Verifies a snapshot of a task's worktree, and names what the worktree has that the commit lacks. */
export async function verifyWork(
  verifier: Verifier,
  worktree: Leased,
  request: Omit<VerifyRequest, 'base' | 'mends'>,
  shell: ShellContext,
): Promise<Verdict> {
  const { workspace } = verifier;
  const { base } = worktree.record.lease;
  const verdict = await verify(verifier, { ...request, base, mends: isMending(workspace, worktree) }, shell);
  // A landing reports the ignored files itself, and says where it has kept their copies.
  if (verdict.ok ? request.exact : verdict.blocked) return verdict;
  const leftOut = await remarksOnLeftOut(workspace, worktree);
  if (verdict.ok) return { ok: true, remarks: [...(verdict.remarks ?? []), ...leftOut] };
  const hints = [
    'The checks ran in a clean checkout of what would be committed, with only the dependencies that its manifests declare.',
    ...leftOut.map(
      ({ text }) =>
        `${text}\nIf one belongs to the work, run \`git add -f\` on it, or except it in .gitignore with a \`!\` line.`,
    ),
  ];
  return { ...verdict, evidence: `${verdict.evidence}\n\n${hints.join('\n')}` };
}

export async function remarksOnLeftOut(workspace: Workspace, worktree: Leased): Promise<Remark[]> {
  const paths = withoutOutputs(workspace.run, await listLeftOut(workspace, worktree));
  const text = `git ignores these, so they are not committed, and the tests ran without them: ${someOf(paths)}`;
  return paths.length > 0 ? [{ kind: 'left out', text }] : [];
}
