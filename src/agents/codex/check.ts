import type { Problem } from '../../problem.ts';
import { isOnPath } from '../../system/programs.ts';
import type { Environment } from '../adapter.ts';
import { ALLOW_NAMESPACES, missingProgram, probe, sandboxProblem } from '../probe.ts';
import type { AgentSettings } from '../settings.ts';
import { LOG_IN } from './ending.ts';
import { codexLogin } from './login.ts';

export async function checkCodex(name: string, settings: AgentSettings, env: Environment): Promise<Problem[]> {
  const [program = ''] = settings.command;
  if (!isOnPath(program, env)) return [missingProgram(name, program, 'Run `npm install -g @openai/codex`')];
  return [...checkLogin(name, settings, env), ...(settings.sandbox ? await checkSandbox(name, settings, env) : [])];
}

function checkLogin(name: string, settings: AgentSettings, env: Environment): Problem[] {
  if (codexLogin(settings, env) !== 'none') return [];
  const hint = env.OPENAI_API_KEY ? ' `codex exec` does not read OPENAI_API_KEY.' : '';
  return [{ message: `The agent "${name}" is not logged in.${hint}`, fix: LOG_IN }];
}

async function checkSandbox(name: string, { command }: AgentSettings, env: Environment): Promise<Problem[]> {
  const { failed, stderr } = await probe([...command, 'sandbox', '--', 'true'], env);
  // A wrapper or another version may have no `sandbox` command, which proves nothing.
  if (!failed || /unrecognized subcommand|unexpected argument|unknown command|usage:/i.test(stderr)) return [];
  const remedy = process.platform === 'linux' ? ALLOW_NAMESPACES : 'Start storyloop outside any other sandbox';
  return [sandboxProblem(name, stderr || '`codex sandbox -- true` failed.', remedy)];
}
