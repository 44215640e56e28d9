import { namedAgents } from '../core/routes.ts';
import type { RunPlan } from '../core/run-plan.ts';
import type { Json } from '../core/terms.ts';
import { checkoutInputs } from '../launch/checkout-inputs.ts';
import { checkMachine } from '../launch/machine-checks.ts';
import { preflight } from '../launch/preflight.ts';
import { collecting, type Problem, UserError } from '../problem.ts';
import { checkCalls } from '../workflow/check-calls.ts';
import { findScript, loadScript } from '../workflow/find.ts';
import { CALL_FLOWS, callFlows, scriptLoop } from '../workflow/loop.ts';
import type { Script } from '../workflow/parse.ts';
import { type RunOptions, start } from './run.ts';

export default async function workflow(word: string, options: RunOptions): Promise<number> {
  const cwd = process.cwd();
  const problems: Problem[] = [];
  const file = await collecting(problems, () => findScript(word, cwd));
  const script = file === undefined ? undefined : await collecting(problems, () => loadScript(file, cwd));
  const args = await collecting(problems, () => parseArgs(options.args));
  const loop = scriptLoop(script ?? { name: word, file: word });
  const ready = await collecting(problems, () => preflight(cwd, [], options, loop));
  if (ready && script) {
    Object.assign(ready.runPlan.flows, callFlows(loop));
    ready.agents = agentsOf(script, ready.runPlan);
    problems.push(
      ...checkCalls(script, ready.project.config, ready.project.dir),
      ...(await checkMachine(ready.project.config, loop, ready.agents)),
    );
  }
  if (problems.length > 0 || !ready || !script || file === undefined) throw new UserError(problems);
  const text = `${script.code}\n${options.args ?? ''}`;
  const inputs = await checkoutInputs(ready, options.input ?? [], { ...script, path: file, text });
  return start(ready, options, { workflow: { file, args } }, inputs);
}

function parseArgs(given: string | undefined): Json | undefined {
  try {
    return given === undefined ? undefined : JSON.parse(given);
  } catch (error) {
    throw new UserError({
      message: `--args is not JSON: ${(error as Error).message}.`,
      fix: `Quote it for the shell: --args '{"scope":"src"}', or for plain text --args '"some text"'`,
    });
  }
}

/** Those that the script names, and those of the routes unless every call names its own. */
function agentsOf({ calls }: Script, runPlan: Omit<RunPlan, 'id'>): string[] {
  const tasks = (calls.length > 0 ? calls : [{ agent: undefined }]).map(({ agent }) => ({
    key: '',
    kind: 'call' as const,
    title: '',
    flow: CALL_FLOWS.text,
    needs: [],
    choice: { name: agent },
  }));
  return namedAgents({ plan: { ...runPlan, tasks }, settings: runPlan.settings });
}
