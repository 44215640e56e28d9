import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { changesBetween } from '../git/changes.ts';
import { recordSetup } from '../worktree/prepare.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { Leased } from '../worktree/worktree.ts';
import { commandsIn } from './commands.ts';
import { environmentIn } from './environment.ts';
import { layerOf, makeLayer } from './python/layer.ts';
import type { ShellContext } from './run-command.ts';
import { runCommand } from './run-command.ts';
// Agents run the checks too, and must get the results that a clean checkout would.

/** The variables for whatever runs in an agent's worktree. */
export async function worktreeEnvironment(workspace: Workspace, worktree: Leased): Promise<Record<string, string>> {
  const { python } = await commandsIn(worktree.projectDir, { config: workspace.config });
  // The task may have brought the project's first Python.
  if (!existsSync(layerOf(worktree))) await makeLayer(workspace, worktree, python);
  const env = environmentIn(worktree, workspace.env, python);
  // The agent's own program may be one that only the user's checkout has.
  const entries = [env.PATH, workspace.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  return { ...env, PATH: [...new Set(entries)].join(delimiter) };
}

export async function workspaceFor(workspace: Workspace, worktree: Leased): Promise<Workspace> {
  return { ...workspace, env: await worktreeEnvironment(workspace, worktree) };
}

/** Work that has been put on a newer tip needs the dependencies that landed meanwhile. If the install fails, it is left to the agent. */
export async function installForNewBase(workspace: Workspace, worktree: Leased, shell: ShellContext): Promise<void> {
  const { setup, lease } = worktree.record;
  if (!setup?.commit || setup.commit === lease.base) return;
  const commands = await commandsIn(worktree.projectDir, workspace);
  const inputs = new Set(commands.setupInputs.map((path) => workspace.repo.prefix + path));
  if ((await changesBetween(worktree.dir, setup.commit, lease.base)).some(({ path }) => inputs.has(path))) {
    const settings = await workspaceFor(workspace, worktree);
    for (const command of [...commands.setup, ...commands.prepare])
      if (!(await runCommand(settings, worktree, command, shell)).ok) return;
  }
  recordSetup(worktree, { ...setup, commit: lease.base });
}
