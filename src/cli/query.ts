import type { Engine } from '../attempt/engine.ts';
import { exitCodeOf } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import type { Json } from '../core/terms.ts';
import type { RunPaths } from '../journal/paths.ts';
import type { Ready } from '../launch/preflight.ts';
import { preflight, type RunFlags } from '../launch/preflight.ts';
import { loadFrame } from '../loop/engine-steps.ts';
import { withLandings } from '../loop/landings.ts';
import type { Loop, Step } from '../loop/loop.ts';
import type { Plan } from '../plan/plan.ts';
import { plain } from '../text/plain.ts';
import { formatDollars } from '../views/format.ts';
import { printAside } from './output.ts';
import { controlOwnRun, whyUnfinished } from './own-run.ts';

export type QueryFlags = Pick<RunFlags, 'agent' | 'budget' | 'goal' | 'note' | 'jobs'>;

export interface Query {
  /** A read-only step of run scope, with an `output`. */
  step: Step;
  input: Json;
  checkOutput: Engine['checkOutput'];
  /** The sprint that it reads, whose files must come along even if git ignores them. */
  plan?: Plan;
}

/** Has an agent answer one question of storyloop's own, as a run of one step. Returns the answer, or else an exit code. */
export async function runQuery(
  { step, input, checkOutput, plan }: Query,
  { agent, budget, goal }: QueryFlags,
): Promise<{ output: Json } | { code: number }> {
  const ready = await prepareQuery(step, { agent, budget, goal });
  ready.plan = plan;
  if (plan) ready.project.tracker = ready.project.board;
  const { run, state } = await controlOwnRun(ready, { query: step.id, extra: { input } }, checkOutput);
  const output = [...state.tasks.values()][0]?.steps.get(step.id)?.output;
  if (output === undefined) return { code: reportNoAnswer(run, state) };
  reportAnswer(state);
  return { output };
}

export async function prepareQuery(step: Step, flags: RunFlags): Promise<Ready> {
  const loop: Loop = { name: step.id, steps: withLandings([step], step.id, () => {}), frame: loadFrame(), skills: {} };
  const ready = await preflight(process.cwd(), [], flags, loop);
  // It only reads, so it need not wait for an install, nor fail with one.
  ready.project.config = { ...ready.project.config, setup: [] };
  return ready;
}

export function reportAnswer(state: RunState): void {
  printAside(`The agent has answered.${costOf(state)}\n`);
}

/** Returns the exit code. */
export function reportNoAnswer(run: RunPaths, state: RunState): number {
  const lines = [
    `The agent gave no valid answer, so nothing was written.${costOf(state)}`,
    whyUnfinished(run, state),
    `Its attempts are in ${run.attempts}`,
    'To ask once more, give the same command again. --agent chooses another agent.',
  ];
  printAside(plain(lines.join('\n')));
  return exitCodeOf(state);
}

function costOf({ spent }: RunState): string {
  return spent.usd > 0 ? ` It cost ${formatDollars(spent)}.` : '';
}
