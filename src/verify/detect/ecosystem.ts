import type { Command } from './commands.ts';
import type { Project } from './project.ts';
import type { Call } from './scripts/call.ts';

/** A check that the project may have. */
export interface Candidate {
  dir: string;
  /** Ways to run it, the best first. One of them is taken. */
  runs: string[];
  /**
   * In the order in which candidates are weighed: a script with a usual name, a command of CI, a further test script, which is
   * run only where its folder has no other, and what the ecosystem's tool does by default.
   */
  source: 'script' | 'ci' | 'further' | 'default';
  /** A reason against it that the command itself does not show. */
  objection?: string;
}

/** What one ecosystem found in one folder. */
export interface Found {
  dir: string;
  setup?: string;
  /** The files that `setup` reads. */
  inputs?: string[];
  installed?: string[];
  prepare?: Command[];
  candidates?: Candidate[];
}

export interface Ecosystem {
  detect(project: Project): Found[];
  /** Matches the names of the files that `detect` looks at. */
  manifests: RegExp;
  /** The part of such a file that defines the test command; empty if none does. */
  testCommandText?(name: string, text: string): string;
  /** The command line that runs the call as it must be run here, if that differs from how CI or a Makefile has it. */
  adapt?(project: Project, call: Call): string | undefined;
}

export function defaults(dir: string, runs: (string | false)[]): Candidate[] {
  return runs.flatMap((run) => (run ? [{ dir, runs: [run], source: 'default' as const }] : []));
}
