import { execa, execaSync } from 'execa';
import type { Problem } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import type { Environment } from './adapter.ts';

const PROBE_TIMEOUT_MS = 20_000;

export interface Probed {
  /** It exited with an error, or could not start. One that timed out has proved nothing. */
  failed: boolean;
  stdout: string;
  stderr: string;
}

const OPTIONS = { extendEnv: false, input: '', timeout: PROBE_TIMEOUT_MS, reject: false } as const;

export async function probe([program = '', ...args]: string[], env: Environment): Promise<Probed> {
  const { failed, timedOut, stdout = '', stderr = '' } = await execa(program, args, { ...OPTIONS, env });
  return { failed: failed && !timedOut, stdout, stderr };
}

/** Asks a CLI about itself. One that cannot start or lacks the command gives no useful output, and no error. */
export function ask([program = '', ...args]: string[], env: Environment, cwd?: string): Omit<Probed, 'failed'> {
  const { stdout = '', stderr = '' } = execaSync(program, args, { ...OPTIONS, env, cwd });
  return { stdout, stderr };
}

export function missingProgram(name: string, program: string, install: string): Problem {
  return {
    message: `The agent "${name}" cannot run: ${program} is not installed, or not on PATH.`,
    fix: `${install}, or set agents.${name}.command in .storyloop/config.yaml.`,
  };
}

export function sandboxProblem(name: string, cause: string, remedy: string): Problem {
  return {
    message: `The sandbox of the agent "${name}" cannot start: ${oneLine(cause).slice(0, 300)}`,
    fix: `${remedy}. Or run the agent unconfined, with \`agents: {${name}: {sandbox: false}}\` in .storyloop/config.yaml.`,
  };
}

export const ALLOW_NAMESPACES =
  'Let bubblewrap create user namespaces (Ubuntu 24.04 needs an AppArmor profile for it, and most containers forbid them)';
