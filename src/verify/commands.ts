import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { CONFIG_FILE } from '../config/defaults.ts';
import { trackedFiles } from '../git/index-entries.ts';
import type { RunConfig } from '../journal/definition.ts';
import type { Problem } from '../problem.ts';
import { isWithin } from '../text/path-patterns.ts';
import { shellWord } from '../text/plain.ts';
import { didYouMean } from '../text/suggest.ts';
import type { CheckCommand, Command, DetectedCommands } from './detect/commands.ts';
import { detectCommands, isManifest } from './detect/detect.ts';
import { KINDS } from './detect/tools.ts';
import { installsOfNewRequirements } from './python/requirements.ts';
import type { PythonUse } from './python/use.ts';
import { pythonUse } from './python/use.ts';

/** The commands of one tree. */
export interface TreeCommands extends DetectedCommands {
  /** The tracked files, from the project's folder. */
  files: string[];
  python: PythonUse | undefined;
  /** Its setup installs Python packages that the run's first tree did without. */
  hasNewRequirements: boolean;
  /** One problem for each `drop` in the config that names none of the tree's checks. */
  idleDrops: Problem[];
}

const LOCKFILE = /[.-]lock(b|\.\w+)?$/;

/** The commands for the files that a checkout has staged. Those in the config take the place of those detected. */
export async function commandsIn(
  projectDir: string,
  { config: { setup, verify }, start }: { config: Pick<RunConfig, 'setup' | 'verify'>; start?: string },
): Promise<TreeCommands> {
  const files = existsSync(projectDir) ? await trackedFiles(projectDir) : [];
  const detected = detectCommands(projectDir, files);
  const python = pythonUse(projectDir, files, setup);
  const installs =
    python && !python.hasOwnVirtualenv && !setup && start ? await installsOfNewRequirements(projectDir, start) : [];
  return {
    ...detected,
    setup: [...detected.setup, ...installs],
    setupInputs: [...detected.setupInputs, ...installs.map(({ manifest }) => manifest)],
    ...(setup && configuredSetup(detected, setup, files)),
    ...(verify && configuredChecks(detected, verify)),
    files,
    python,
    hasNewRequirements: installs.length > 0,
    idleDrops: verify && !Array.isArray(verify) ? idleDrops(detected, verify.drop) : [],
  };
}

/** Nothing says what a configured command reads, so every manifest counts, and every file that it names. */
function configuredSetup(detected: DetectedCommands, lines: string[], files: string[]): Partial<DetectedCommands> {
  const named = new Set(lines.flatMap((line) => line.split(/[\s"';&|<>=()]+/)).map(posix.normalize));
  const inputs = files.filter((path) => named.has(path) || isManifest(path) || LOCKFILE.test(path));
  return {
    setup: lines.map((run) => ({ dir: '.', run })),
    prepare: [],
    setupInputs: [...new Set([...detected.setupInputs, ...inputs])],
  };
}

function configuredChecks(
  detected: DetectedCommands,
  verify: NonNullable<RunConfig['verify']>,
): Partial<DetectedCommands> {
  // Nothing says what a configured command is, so it is held to the rules of tests, which are the strictest.
  const asChecks = (lines: string[]): CheckCommand[] => lines.map((run) => ({ dir: '.', run, kind: 'test' }));
  if (Array.isArray(verify)) return { verify: asChecks(verify), leftOut: [], uncovered: [], unread: [] };

  const isDropped = (check: CheckCommand): boolean => namesOf(check).some((name) => verify.drop.includes(name));
  const kept = detected.verify.filter((check) => !isDropped(check) || verify.add.includes(commandLine(check)));
  const added = verify.add.filter((line) => !detected.verify.some((check) => commandLine(check) === line));
  const isAdded = ({ dir }: { dir: string }): boolean => added.some((line) => dir === '.' || line.includes(dir));
  return {
    verify: [...kept, ...asChecks(added)],
    leftOut: detected.leftOut.filter((command) => !added.includes(commandLine(command))),
    uncovered: detected.uncovered.filter((folder) => !isAdded(folder)),
  };
}

function namesOf(check: CheckCommand): string[] {
  return [commandLine(check), check.kind];
}

function idleDrops({ verify, leftOut }: DetectedCommands, drop: string[]): Problem[] {
  // A new project has no checks yet, and may drop a kind before its first story brings one.
  const choices = verify.length > 0 ? [...new Set(verify.flatMap(namesOf))] : KINDS;
  return drop
    .filter((name) => ![...choices, ...leftOut.map(commandLine)].includes(name))
    .map((name) => ({
      file: CONFIG_FILE,
      message: `"verify" drops "${name}", which is none of the project's checks.${didYouMean(name, choices)}`,
      fix: `Remove it, or name one of: ${choices.map((choice) => JSON.stringify(choice)).join(', ')}`,
    }));
}

export function commandLine({ dir, run }: Command): string {
  return dir === '.' ? run : `cd ${shellWord(dir)} && ${run}`;
}

/**
 * The checks that a change must pass: those of its result. A test command of its base holds too, so that the tests cannot
 * be switched off, unless the change brings another in its place or removes its folder.
 */
export function requiredChecks(
  before: CheckCommand[],
  after: CheckCommand[],
  hasFolder: (dir: string) => boolean,
): CheckCommand[] {
  const isReplaced = ({ dir }: Command): boolean =>
    after.some(
      (other) => other.kind === 'test' && (other.dir === dir || (!isAmong(before, other) && overlaps(other.dir, dir))),
    );
  const gone = before.filter((check) => check.kind === 'test' && !isAmong(after, check));
  return [...after, ...gone.filter((check) => hasFolder(check.dir) && !isReplaced(check))];
}

export function isAmong(commands: Command[], command: Command): boolean {
  return commands.some(({ dir, run }) => dir === command.dir && run === command.run);
}

function overlaps(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}
