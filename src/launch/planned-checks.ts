import type { Config } from '../config/config.ts';
import { tryGit } from '../git/git.ts';
import { runsTests } from '../loop/loop.ts';
import { formatProblem, UserError } from '../problem.ts';
import { oneLine } from '../text/plain.ts';
import type { TreeCommands } from '../verify/commands.ts';
import { commandLine, commandsIn } from '../verify/commands.ts';
import type { Project } from './project.ts';

/** The commands for the user's checkout as it stands. Undefined outside a repository, and for a loop that checks nothing. */
export async function plannedCommands({ dir, config, loop }: Project): Promise<TreeCommands | undefined> {
  if (!runsTests(loop)) return undefined;
  const commands = await commandsIn(dir, { config }).catch(async (error: unknown) => {
    if ((await tryGit(dir, ['rev-parse', '--git-dir'])).ok) throw error;
    return undefined;
  });
  if (commands?.idleDrops.length) throw new UserError(commands.idleDrops);
  return commands;
}

export function checksText(commands: TreeCommands, config: Pick<Config, 'verify'>): string {
  const { setup, prepare, verify } = commands;
  const own = Array.isArray(config.verify) ? config.verify : (config.verify?.add ?? []);
  const rows = [
    ...[...setup, ...prepare].map((command) => ['setup', commandLine(command)]),
    ...verify.map((check) => [own.includes(commandLine(check)) ? 'config' : check.kind, commandLine(check)]),
  ];
  return [
    verify.length > 0
      ? 'Checks, which each commit must pass in a clean checkout:'
      : 'There are no checks, so stories count as unverified.',
    ...rows.map(([kind = '', line = '']) => `  ${kind.padEnd('format'.length)}  ${oneLine(line)}`),
    ...describeUnrun(commands).map(oneLine),
  ].join('\n');
}

export function checksJson(commands: TreeCommands | undefined): object {
  const { setup = [], prepare = [], verify = [], leftOut = [], uncovered = [], unread = [] } = commands ?? {};
  return {
    setup: [...setup, ...prepare].map(commandLine),
    checks: verify.map((check) => ({ kind: check.kind, command: commandLine(check) })),
    checksLeftOut: leftOut.map((command) => ({ command: commandLine(command), reason: command.reason })),
    uncovered,
    unreadCiFiles: unread,
  };
}

/** What the project has, and no check runs. */
export function describeUnrun({
  leftOut,
  uncovered,
  unread = [],
}: Pick<TreeCommands, 'leftOut' | 'uncovered' | 'unread'>): string[] {
  return [
    ...unread.map(({ file, line, reason }) =>
      formatProblem({
        file,
        line,
        message: `${reason} Its checks are left out: mend it, or add them to \`verify\`.`,
        fix: '',
      }),
    ),
    ...leftOut.map((command) => `\`${commandLine(command)}\` is left out, since ${command.reason}.`),
    ...uncovered.map(
      ({ dir, example }) => `No command runs the tests in ${dir === '.' ? 'the project' : dir}, such as ${example}.`,
    ),
  ];
}
