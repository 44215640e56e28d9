import { CONFIG_FILE } from '../../config/defaults.ts';
import { commandLine } from '../commands.ts';
import type { Command } from '../detect/commands.ts';

/** The project in the user's own checkout, with its tracked files. */
export interface UsersProject {
  dir: string;
  files: string[];
}

export interface Failure {
  output: string;
  failed: Command;
  setup: Command[];
  project?: UsersProject;
}

export const NOT_FOUND =
  /cannot find|can't resolve|not found|failed to (resolve|load)|could not resolve|no such file|does not exist|non-existing|no module named/i;

/** The whole setup with the failed command changed, since a configured list replaces the detected one. */
export function changing({ failed, setup }: Failure, change: (run: string) => string): string {
  return toPaste(
    setup.map(({ dir, run }) => ({ dir, run: dir === failed.dir && run === failed.run ? change(run) : run })),
  );
}

export function toPaste(setup: Command[]): string {
  return `Put this in ${CONFIG_FILE}:\nsetup: [${setup.map((command) => JSON.stringify(commandLine(command))).join(', ')}]`;
}

export function copying({ dir }: Command, name: string): string {
  return `this in ${CONFIG_FILE}:\ncopy: [${JSON.stringify(dir === '.' ? name : `${dir}/${name}`)}]`;
}
