import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Config } from '../config/config.ts';
import { defaultConfig } from '../config/defaults.ts';
import { parseAgentFlags, parseJobs } from '../config/flags.ts';
import { loadConfig } from '../config/load.ts';
import { checkRouteSteps, checkStepAgents } from '../config/names.ts';
import { INFER } from '../core/inferred-needs.ts';
import type { Route } from '../core/terms.ts';
import { listSteps, STEP_SETS, setLayers } from '../loop/folders.ts';
import { loadLoop } from '../loop/load.ts';
import type { Loop } from '../loop/loop.ts';
import { selectSteps } from '../loop/select.ts';
import { collecting, type Problem } from '../problem.ts';
import { isOnPath } from '../system/programs.ts';
import { findLayout, findProjectDir } from '../tracker/find-layout.ts';
import type { ProposedBoard } from '../tracker/propose-board.ts';
import { proposeBoard } from '../tracker/propose-board.ts';
import { openTracker } from '../tracker/registry.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { explainNoBoard, impossibleGates } from './loop-checks.ts';

export interface LoopFlags {
  jobs?: string;
  agent?: string[];
  loop?: string;
  skip?: string[];
  with?: string[];
  input?: string[];
  mend?: boolean;
  /** False turns these off, whatever the config says. */
  infer?: boolean;
  ahead?: boolean;
  /** A project with epics and no board is read as if it had the board that they give. */
  proposeBoard?: boolean;
  /** Stories are about to be added, which makes the board if there is none. */
  mayLackBoard?: boolean;
}

/** What a project's files and the flags say about how to run. */
export interface Project {
  dir: string;
  config: Config;
  /** If not, `config` is the default one, and says nothing of what the user wants. */
  configIsSound: boolean;
  loop: Loop;
  /** Undefined for a loop that needs no board. */
  tracker: Tracker | undefined;
  /** The project's tracker whether or not the loop needs it. */
  board: Tracker | undefined;
  /** Set if that tracker reads a board that is yet to be written. */
  proposedBoard?: ProposedBoard;
  skipped: string[];
  flagRoutes: Route[];
  jobs: number;
  defaultAgent: string;
}

const NO_LOOP: Loop = { name: '', steps: [], frame: '', skills: {} };

/** What cannot be read is added to `problems` and replaced by a default. `own` is a loop of storyloop's, not the project's. */
export async function readProject(cwd: string, flags: LoopFlags, problems: Problem[], own?: Loop): Promise<Project> {
  const dir = findProjectDir(cwd);
  const loaded = await collecting(problems, () => loadConfig(dir));
  const config = withFlags(loaded ?? defaultConfig(), flags);
  const boardProblems: Problem[] = [];
  const proposedBoard = flags.proposeBoard
    ? await collecting(boardProblems, () => proposeBoard(dir, config))
    : undefined;
  const layout =
    proposedBoard?.tracker.layout ??
    (boardProblems[0] ? undefined : await collecting(boardProblems, () => findLayout(dir, config)));
  const loop =
    own ??
    (await collecting(problems, () => loadLoop(dir, { loop: flags.loop, tracker: layout?.tracker, mend: flags.mend })));
  const needsBoard = loop ? loop.steps.some(({ scope }) => scope !== 'run') : flags.loop === undefined;
  if (needsBoard && !flags.mayLackBoard) problems.push(...(loop ? explainNoBoard(loop, boardProblems) : boardProblems));

  const stepIds = [...(loop?.steps ?? []), ...(loop?.triage ? [loop.triage] : [])].map(({ id }) => id);
  const selected =
    loop && (await collecting(problems, () => selectSteps(loop, { skip: flags.skip ?? [], with: flags.with ?? [] })));
  const flagRoutes =
    loop &&
    (await collecting(problems, () =>
      parseAgentFlags(flags.agent ?? [], config, needsBoard ? [...stepIds, INFER] : stepIds),
    ));
  if (loop && loaded) problems.push(...checkStepAgents(config, loop.steps));
  // A route may well name a step of the story loop while another loop is run.
  if (loop && needsBoard)
    problems.push(
      ...checkRouteSteps(config, [
        ...stepIds,
        ...OWN_STEPS,
        ...STEP_SETS.flatMap((set) => listSteps(setLayers(dir, set), [])).map(({ id }) => id),
        ...otherLoopsSteps(dir),
      ]),
    );
  const board = proposedBoard?.tracker ?? (layout && openTracker(layout));
  // With no board, nothing says which files would be the sprint's documents.
  if (loop && !own && (board || !needsBoard))
    problems.push(...(await impossibleGates(dir, loop, needsBoard ? board : undefined)));
  return {
    dir,
    config,
    configIsSound: loaded !== undefined,
    loop: loop ?? NO_LOOP,
    tracker: needsBoard ? board : undefined,
    board,
    proposedBoard: needsBoard ? proposedBoard : undefined,
    skipped: selected?.skipped ?? [],
    flagRoutes: flagRoutes ?? [],
    jobs: (await collecting(problems, () => parseJobs(flags.jobs))) ?? config.jobs,
    defaultAgent: isInstalled(config, 'codex') && !isInstalled(config, 'claude') ? 'codex' : 'claude',
  };
}

function withFlags(config: Config, { infer = true, ahead = true }: LoopFlags): Config {
  return { ...config, infer: config.infer && infer, ahead: config.ahead && ahead };
}

/** Steps that storyloop runs outside any loop, which routes may name too. */
const OWN_STEPS = ['infer', 'draft', 'call', 'add', 'sweep', 'tidy'];

function otherLoopsSteps(dir: string): string[] {
  const files = globSync('*/*.md', { cwd: join(dir, '.storyloop', 'loops') });
  return files.map((file) => basename(file, '.md').replace(/^\d+[-_]/, ''));
}

function isInstalled({ agents }: Config, name: string): boolean {
  const [program = name] = agents[name]?.command ?? [];
  return isOnPath(program);
}
