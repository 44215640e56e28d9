import { posix } from 'node:path';
import { isWithin } from '../../text/path-patterns.ts';
import { type Project, resolve } from './project.ts';
import type { Call } from './scripts/call.ts';
import { packagesOf } from './scripts/packages.ts';
import { optionValues } from './scripts/words.ts';
import { targetsOf, testsRunBy } from './suites.ts';
import { kindOfProgram, kindOfTool } from './tools.ts';

/** Options that make a tool do other work than it does without them. */
const VARIANT = /^(--config|--project|-tags|--tags|--workspace-config)$/;
const SHORT_VARIANT: Record<string, RegExp> = { tsc: /^-p$/, 'vue-tsc': /^-p$/, jest: /^-c$/, vitest: /^-c$/ };
/** Options that make a runner do only a part of its work. */
const NARROWS =
  /^(-k|-m|-run|-bench|-fuzz|-p|--(package|doc|test|filter|grep|testNamePattern|testPathPatterns?|selectProjects|tests)|-Dtest|-pl)(=|$)/;
const COMPILES_FOR_TESTS = /^(go|cargo|dotnet|mvn|gradle)$/;
const ALIASES: Record<string, string> = {
  tox: 'pytest',
  nox: 'pytest',
  unittest: 'pytest',
  gotestsum: 'go',
  _mocha: 'mocha',
};

export function toolOf({ words: [program = '', next] }: Call): string {
  if (next?.endsWith('manage.py')) return 'pytest';
  return Object.hasOwn(ALIASES, program) ? (ALIASES[program] ?? '') : program;
}

/** Whether running `first` leaves nothing for `second` to find. Both are programs of one tool. */
export function makesNeedless(project: Project, first: Call, second: Call): boolean {
  if (first.dir === second.dir && first.words.join(' ') === second.words.join(' ')) return true;
  if (!isWithin(second.dir, first.dir) || !kindOfTool(first) || !kindOfTool(second)) return false;
  const [kind, other] = [kindOfProgram(first), kindOfProgram(second)];
  if (kind === 'test' && (other === 'build' || other === 'types'))
    return COMPILES_FOR_TESTS.test(toolOf(first)) && first.dir === second.dir && !isNarrowed(first);
  if (kind !== other || variantOf(project, first) !== variantOf(project, second)) return false;
  if (kind === 'test') {
    const run = testsRunBy(project, first);
    return (
      !isNarrowed(first) &&
      reaches(project, first, second.dir) &&
      [...testsRunBy(project, second)].every((path) => run.has(path))
    );
  }
  const [paths, others] = [pathsOf(project, first), pathsOf(project, second)];
  return first.dir === second.dir && others.every((path) => paths.some((own) => isWithin(path, own)));
}

/** Whether the project's own uses of a tool stand for `plain`, which is only what that tool does by default. */
export function replaces(project: Project, own: Call[], plain: Call): boolean {
  const alike = own.filter((program) => kindOfTool(program) === kindOfTool(plain));
  if (kindOfTool(plain) !== 'test') return alike.some(({ dir }) => dir === plain.dir);
  // A project that leaves out whole folders means to. A script that names a file or two says nothing about the others.
  const run = new Set(
    alike.filter((program) => !picksSingleTests(program)).flatMap((program) => [...testsRunBy(project, program)]),
  );
  const folders = new Set([...run].map(posix.dirname));
  const inThose = [...testsRunBy(project, plain)].filter((path) => folders.has(posix.dirname(path)));
  return (
    inThose.length > 0 &&
    (inThose.every((path) => run.has(path)) || alike.some(({ words }) => words.some((word) => /^--ignore/.test(word))))
  );
}

/** A marker such as `-m "not slow"` still runs the suite; a name, or one marker, runs a few of its tests. */
export function picksSingleTests(program: Call): boolean {
  return isNarrowed(program) && !program.words.some((word) => word.startsWith('not '));
}

function isNarrowed({ words }: Call): boolean {
  return words.some(
    (word) => NARROWS.test(word) && !/^(node|tsx) --test$|^(?!cargo )\S+ -p$/.test(`${words[0]} ${word}`),
  );
}

/** What sets this use of a tool apart from the usual one; empty if nothing does. */
export function variantOf(project: Project, call: Call): string {
  const { dir, words } = call;
  const short = Object.hasOwn(SHORT_VARIANT, toolOf(call)) ? SHORT_VARIANT[toolOf(call)] : undefined;
  const configs = [...optionValues(words, VARIANT), ...(short ? optionValues(words, short) : [])];
  const isBuilt = (target: string): boolean =>
    /^(\.\/)?(dist|out|build|lib)\//.test(target) && !project.hasFolder(resolve(dir, target));
  const built = kindOfTool(call) === 'test' ? targetsOf(call).filter(isBuilt) : [];
  return [
    ...configs.filter((config) => !/^(\.\/)?(\.|tsconfig\.json|(jest|vitest)\.config\.\w+)$/.test(config)),
    ...built,
  ].join(' ');
}

function pathsOf(project: Project, call: Call): string[] {
  const paths = targetsOf(call)
    .map((target) => resolve(call.dir, target))
    .filter((path) => project.hasFolder(path) || project.has('.', path));
  return paths.length > 0 ? paths : [call.dir];
}

/**
 * Whether a runner goes on into another package. Its config, which is code, may keep it out, so that is assumed only of
 * a workspace's root that lists its projects or has no tests of its own.
 */
function reaches(project: Project, runner: Call, dir: string): boolean {
  const packages = packagesOf(project);
  if (runner.dir === dir || !packages.has(dir) || !/jest|vitest|mocha|node|tsx|bun/.test(toolOf(runner))) return true;
  if (packages.get(dir)?.root !== runner.dir) return false;
  const configs = project.files.filter(
    (path) =>
      /^(vitest|vite|jest)\.(config|workspace)\./.test(path.slice(runner.dir === '.' ? 0 : runner.dir.length + 1)) &&
      isWithin(path, runner.dir),
  );
  if (configs.some((path) => path.includes('.workspace.') || /\b(projects|workspace):/.test(project.read('.', path))))
    return true;
  const members = [...packages.keys()].filter((member) => member !== runner.dir && isWithin(member, runner.dir));
  return [...testsRunBy(project, runner)].every((path) => members.some((member) => isWithin(path, member)));
}
