import { join } from 'node:path';
import { CONFIG_FILE } from '../config/defaults.ts';
import type { RunConfig } from '../journal/definition.ts';
import { UserError } from '../problem.ts';
import { writeWhole } from '../system/write-file.ts';
import { count } from '../text/lists.ts';
import { clip, oneLine } from '../text/plain.ts';
import type { Workspace } from '../worktree/workspace.ts';
import { busyPortsIn, UNNAMED_PORT } from './busy-port.ts';
import type { TreeCommands } from './commands.ts';
import { commandLine } from './commands.ts';
import { explainSetupFailure } from './failures/explain.ts';
import type { CommandResult } from './results.ts';
import { describeFailure } from './run-command.ts';

const MOST_LINES = 12;
const MOST_TESTS_NAMED = 5;
const MOST_ERRORS = 2;
const LONGEST_LINE = 200;
const ERROR = /\w(Error|Exception)\b|\b(error|panic):|\bpanicked\b/i;
const TO_APPLY =
  'A run that is going keeps its config. After `storyloop stop`, `resume` reads `copy` again. Any other setting needs a new `storyloop run`, which takes over the work.';

export function refuseUnrunTests(
  { verify, uncovered, leftOut }: Pick<TreeCommands, 'verify' | 'uncovered' | 'leftOut'>,
  config: Pick<RunConfig, 'verify'>,
  midRun = false,
): void {
  const [untested] = uncovered;
  if (!untested || leftOut.length > 0 || config.verify !== undefined || verify.some(({ kind }) => kind === 'test'))
    return;
  throw new UserError({
    message: `${midRun ? 'The' : 'No agent was started, as the'} project has tests, such as ${untested.example}, and no command to run them was found.`,
    fix: `Give it as \`verify: [<command>]\` in ${CONFIG_FILE}. With \`verify: []\`, stories land untested.${midRun ? `\n${TO_APPLY}` : ''}`,
  });
}

/** Throws an error that gives the failures in a few lines, and each thing that the user can do about them. */
export function refuseFailingTests(
  { config, pool, run }: Pick<Workspace, 'config' | 'pool' | 'run'>,
  { setup, files }: Pick<TreeCommands, 'setup' | 'files'>,
  red: CommandResult[],
  midRun = false,
): never {
  const describe = (result: CommandResult): string => describeFailure(result.command, result, config.verifyTimeoutMs);
  const log = join(pool.dir, 'baseline.log');
  writeWhole(log, `${red.map(describe).join('\n\n')}\n`);

  const room = Math.max(2, Math.floor(MOST_LINES / red.length));
  const cause = red
    .map(({ output, command }) => explainSetupFailure(output, command, setup, { dir: run.projectDir, files }))
    .find(Boolean);
  const [port] = red.flatMap(({ output }) => busyPortsIn(output));
  const ways = [
    port !== undefined &&
      `They need ${port === UNNAMED_PORT ? 'a port' : `port ${port}`} that another program holds. End that program.`,
    cause?.fix ??
      `If they pass in your checkout, they may need files that git ignores. Name those as \`copy: [...]\` in ${CONFIG_FILE}.`,
    'To have an agent mend them first: storyloop run --mend',
    `To go on without them, set \`verify\` in ${CONFIG_FILE}:\n${verifyWithout(
      config.verify,
      red.map(({ command }) => commandLine(command)),
    )}`,
  ];
  throw new UserError({
    message: [
      ...(midRun ? [] : ['No agent was started, as the project fails its own tests in a fresh worktree.']),
      ...red.map((result) => describe({ ...result, output: gist(result, room) })),
      ...(cause ? [cause.message] : []),
      `More of the output is in ${log}`,
    ].join('\n'),
    fix: ways.filter(Boolean).join('\n  Or: ') + (midRun ? `\n${TO_APPLY}` : ''),
  });
}

function gist({ tests, output }: CommandResult, room: number): string {
  const { failed = [], passed = [] } = tests ?? {};
  const shown = failed.slice(0, Math.min(room / 2, MOST_TESTS_NAMED));
  const total = `${failed.length} of ${count(failed.length + passed.length, 'test')} ${failed.length === 1 ? 'fails' : 'fail'}`;
  const named =
    failed.length > 0
      ? [`${total}${shown.length < failed.length ? ', such as' : ''}:`, ...shown.map((id) => `- ${id}`)]
      : [];
  const all = [...new Set(output.split('\n').map(oneLine))].filter(Boolean);
  // Where a runner has reported, its output ends with counts and times.
  const said = failed.length > 0 ? all.filter((line) => ERROR.test(line)).slice(0, MOST_ERRORS) : all.slice(-room);
  return [...named, ...said].map((line) => `  ${clip(line, LONGEST_LINE)}`).join('\n');
}

function verifyWithout(verify: RunConfig['verify'], failing: string[]): string {
  const list = (lines: string[]): string => `[${lines.map((line) => JSON.stringify(line)).join(', ')}]`;
  const others = (lines: string[] = []): string[] => lines.filter((line) => !failing.includes(line));
  if (Array.isArray(verify)) return `verify: ${list(others(verify))}`;
  const fields = {
    add: others(verify?.add),
    drop: [...(verify?.drop ?? []), ...failing.filter((line) => !verify?.add.includes(line))],
  };
  const given = Object.entries(fields).filter(([, lines]) => lines.length > 0);
  return `verify: { ${given.map(([name, lines]) => `${name}: ${list(lines)}`).join(', ')} }`;
}
