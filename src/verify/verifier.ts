import { existsSync } from 'node:fs';
import type { Definition } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { runsTests } from '../loop/loop.ts';
import { readRecord } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { commandLine } from './commands.ts';
import type { CheckCommand } from './detect/commands.ts';
import type { Pass } from './passes.ts';
import { recordFile } from './records.ts';
import type { Turns } from './turns.ts';
import { openTurns } from './turns.ts';

/**
 * When a run checks the project. A script may only read, so its baseline is taken only once a check has failed.
 * A loop with no `verify` in any gate checks nothing.
 */
export type VerifyPolicy = 'never' | 'baseline first' | 'baseline on failure';

/** How the checks went on the tree that a run began with. */
export interface Baseline extends Pass {
  /** It comes from an earlier run, and the checks have not yet passed in this one. */
  recalled?: boolean;
}

/** The state that all runs of the checks share. */
export interface Verifier {
  workspace: Workspace;
  policy: VerifyPolicy;
  /** The run takes stories back, and a check that one of them had brought goes with it. */
  undoes?: boolean;
  turns: Turns;
  baseline?: Baseline;
  /** The baseline, while it is being taken in the middle of a run. */
  measuring?: Promise<Baseline>;
  /** The checks and the setup's fingerprint of the commits that work has been based on. */
  bases: Map<string, { checks: CheckCommand[]; fingerprint: string }>;
  /** The longest that the checks have taken to end by themselves. */
  longestMs: number;
}

/** This file exists once the run's checks go one at a time, so that they still do after a resume. */
const ONE_AT_A_TIME = 'one-at-a-time';

export function verifyPolicy({ loop, workflow }: Pick<Definition, 'loop' | 'workflow'>): VerifyPolicy {
  if (!runsTests(loop)) return 'never';
  return workflow ? 'baseline on failure' : 'baseline first';
}

export function openVerifier(workspace: Workspace, policy: VerifyPolicy): Verifier {
  const baseline = readRecord<Baseline>(baselineFile(workspace.run));
  const turns = openTurns(existsSync(recordFile(workspace.run, ONE_AT_A_TIME)) ? 1 : workspace.config.verifyJobs);
  return { workspace, policy, turns, baseline, bases: new Map(), longestMs: baseline?.ms ?? 0 };
}

/** Checks have failed side by side and passed alone, so for the rest of the run they go one at a time. */
export function serializeChecks({ workspace, turns }: Pick<Verifier, 'workspace' | 'turns'>): void {
  turns.oneAtATime();
  writeWhole(recordFile(workspace.run, ONE_AT_A_TIME), '');
}

export function baselineFile(run: Pick<RunPaths, 'dir'>): string {
  return recordFile(run, 'baseline.json');
}

/** The lines of the checks that counted when the run began. */
export function checksOfRun({ baseline }: Pick<Verifier, 'baseline'>): string[] {
  return baseline?.commands.verify.map(commandLine).filter((line) => !baseline.red.includes(line)) ?? [];
}
