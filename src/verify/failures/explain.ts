import type { Problem } from '../../problem.ts';
import { plain } from '../../text/plain.ts';
import type { Command } from '../detect/commands.ts';
import { outsideFolder, peerConflict, staleLockfile } from './dependencies.ts';
import type { UsersProject } from './failure.ts';
import { missingEnvFile, missingModule, missingTool, missingVariable, noAccess, wrongVersion } from './machine.ts';

/**
 * The cause of a failure and what mends it, if the output shows them. `failed` may be one of `setup`, or a check. npm
 * installs a missing `file:` folder without complaint, so that cause shows only in a check, and only with `project`.
 */
export function explainSetupFailure(
  output: string,
  failed: Command,
  setup: Command[] = [failed],
  project?: UsersProject,
): Problem | undefined {
  const failure = { output: plain(output), failed, setup, project };
  const causes = [
    outsideFolder,
    peerConflict,
    staleLockfile,
    missingEnvFile,
    missingVariable,
    wrongVersion,
    missingTool,
    missingModule,
    noAccess,
  ];
  return causes.map((cause) => cause(failure)).find(Boolean);
}
