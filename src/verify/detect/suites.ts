import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../text/path-patterns.ts';
import { cached, foldersAbove, foldersWith, nearest, type Project, readFirst, resolve } from './project.ts';
import { type Call, memoized } from './scripts/call.ts';
import { optionValues } from './scripts/words.ts';
import { END_TO_END, isTestFile } from './test-files.ts';
import { kindOfProgram, kindOfTool } from './tools.ts';

/** The programs of each language, its files, and the manifest at which a run over a whole folder stops. */
const LANGUAGES: { programs: RegExp; files: RegExp; boundary?: RegExp }[] = [
  {
    programs:
      /^(node|tsx|ts-node|bun|deno|jest|vitest|_?mocha|ava|jasmine|tap|uvu|ng|react-scripts|craco|karma|playwright|cypress)$/,
    files: /\.[cm]?[jt]sx?$/,
  },
  { programs: /^(python[\d.]*|py\.?test|unittest|tox|nox)$/, files: /\.py$/ },
  { programs: /^(go|gotestsum)$/, files: /\.go$/, boundary: /^go\.mod$/ },
  { programs: /^cargo$/, files: /\.rs$/, boundary: /^Cargo\.lock$/ },
  { programs: /^dotnet$/, files: /\.(cs|fs|vb)(proj)?$/ },
  { programs: /^(mvn|gradle)$/, files: /\.(java|kt|scala|groovy)$/, boundary: /^(settings\.gradle(\.kts)?|mvnw)$/ },
  { programs: /^(flutter|dart)$/, files: /\.dart$/, boundary: /^pubspec\.yaml$/ },
];
/** A program of no known language is not taken to run the tests of the projects below its folder. */
const ANY_MANIFEST =
  /^(package\.json|pyproject\.toml|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift)$/;
const NOT_OURS = /(^|\/)(\.[^/]+|_bmad[^/]*|node_modules|site-packages|venv)\//;
const SKIPS = /^--(ignore|ignore-glob|exclude|testPathIgnorePatterns)$/;
const NAMES_NO_TESTS =
  /^(-[rcpkm]|--(require|import|loader|config|cov|reporter|test-reporter|rootdir|file|deselect|setupFiles|preload|project|package))$/;
const DRIVES_BROWSER = /^(playwright|cypress)$/;

const manifestFolders = cached((project, pattern) => foldersWith(project, new RegExp(pattern)));

export function projectFolders(project: Project): Set<string> {
  return manifestFolders(project, ANY_MANIFEST.source);
}

/** The test files below each folder. In Rust any source file may hold tests, and in .NET any project. */
const testsByFolder = cached((project) => {
  const byFolder = new Map<string, string[]>();
  for (const path of project.tracked.filter(
    (path) => (isTestFile(path) || /\.(rs|(cs|fs|vb)proj)$/.test(path)) && !NOT_OURS.test(path),
  )) {
    for (const dir of foldersAbove(path)) {
      if (!byFolder.has(dir)) byFolder.set(dir, []);
      byFolder.get(dir)?.push(path);
    }
  }
  return byFolder;
});

const isBrowserTest = cached(
  (project, path) =>
    /\.[cm]?[jt]sx?$/.test(path) &&
    (END_TO_END.test(path) ||
      (nearest(path, manifestFolders(project, '^playwright\\.config\\.')) !== undefined &&
        project.read('.', path).includes('@playwright/test'))),
);

/** Whether a runner's config names test files in a way of its own. */
const hasOwnPatterns = cached((project, dir) => {
  const names = ['vitest.config', 'vite.config', 'jest.config'].flatMap((name) =>
    ['ts', 'js', 'mts', 'mjs', 'cjs', 'json'].map((end) => `${name}.${end}`),
  );
  return /\b(include(Source)?|testMatch|testRegex)"?:/.test(
    readFirst(project, dir, names) + project.read(dir, 'package.json'),
  );
});

const testsOf = memoized(
  (program: Call, project: Project) => new Set(kindOfProgram(program) === 'test' ? findTests(project, program) : []),
);

/** The test files that a program runs, as far as its folder, its language and its arguments tell. */
export function testsRunBy(project: Project, program: Call): Set<string> {
  return testsOf(program, project);
}

function findTests(project: Project, call: Call): string[] {
  const {
    dir,
    words: [program = '', ...args],
  } = call;
  const language = LANGUAGES.find(({ programs }) => programs.test(program));
  const boundary = language ? language.boundary : ANY_MANIFEST;
  const stops = boundary ? manifestFolders(project, boundary.source) : new Set<string>();
  const isBeyond = (path: string): boolean => !isWithin(dir, nearest(path, stops) ?? '.');
  const skipped = optionValues(args, SKIPS).map((pattern) => pathMatcher(dir, pattern));
  const isOwn = (path: string): boolean =>
    (language?.files.test(path) ?? true) &&
    !isBeyond(path) &&
    isBrowserTest(project, path) === DRIVES_BROWSER.test(program) &&
    !skipped.some((isSkipped) => isSkipped(path));
  const all = (testsByFolder(project).get(dir) ?? []).filter((path) => isOwn(path) && isNamedFor(project, call, path));
  if (!kindOfTool(call) || /^(cargo|mvn|gradle|dotnet)$/.test(program)) return all;

  // An argument that names nothing tracked, such as the folder of compiled tests, narrows nothing that can be seen.
  const named = targetsOf(call).filter(
    (target) =>
      project.hasFolder(resolve(dir, target)) || project.has(dir, target) || all.some(pathMatcher(dir, target)),
  );
  const matchers = named.map((target) => pathMatcher(dir, target));
  const given = named.map((target) => resolve(dir, target)).filter((path) => project.has('.', path));
  return named.length > 0 ? [...given, ...all.filter((path) => matchers.some((isNamed) => isNamed(path)))] : all;
}

/** The arguments that may name tests. */
export function targetsOf({ words }: Call): string[] {
  const start = /^(test|run|discover)$/.test(words[1] ?? '') ? 2 : 1;
  return words
    .filter(
      (word, at) =>
        at >= start &&
        /^[^-]/.test(word) &&
        !NAMES_NO_TESTS.test(words[at - 1] ?? '') &&
        !SKIPS.test(words[at - 1] ?? ''),
    )
    .map((word) => word.replace(/\/\.\.\.$|::.*/, ''));
}

function pathMatcher(dir: string, pattern: string): (path: string) => boolean {
  const target = resolve(dir, pattern);
  const isMatch = /[*{]/.test(pattern) ? picomatch(posix.join(dir, pattern)) : undefined;
  return (path) => isMatch?.(path) ?? isWithin(path, target);
}

/** A helper in a test folder is no test to a runner that goes by names. */
function isNamedFor(project: Project, { dir, words: [program = '', ...args] }: Call, path: string): boolean {
  if (/^(py\.?test|unittest)$/.test(program)) return /(^|\/)(test[^/]*|[^/]*_test)\.py$/.test(path);
  if (program === 'go') return path.endsWith('_test.go');
  if (
    !/^(jest|vitest)$/.test(program) ||
    hasOwnPatterns(project, dir) ||
    args.some((word) => /^(-c|--config)/.test(word))
  )
    return true;
  return (program === 'jest' ? /[./](test|spec)\.\w+$|__tests__\// : /\.(test|spec)\.\w+$/).test(path);
}

/** Whether the program is a test runner that has nothing to run. */
export function findsNoTests(project: Project, program: Call): boolean {
  const isKnown = LANGUAGES.some(({ programs }) => programs.test(program.words[0] ?? ''));
  return isKnown && kindOfTool(program) === 'test' && testsRunBy(project, program).size === 0;
}

/** Whether it also takes that for a failure, as in "No test files found". */
export function failsForWantOfTests(project: Project, program: Call): boolean {
  const isLenient = /^(node|tsx|go|cargo|mvn|gradle|dotnet) |--passWithNoTests/.test(program.words.join(' '));
  return !isLenient && findsNoTests(project, program);
}
