import { posix } from 'node:path';
import { cached, enclosing, type Project, resolve } from './project.ts';
import { NEEDS_APP, NEEDS_BROWSER, NEEDS_DATABASE, NEEDS_DOCKER, PATCHED, PUBLISHES, REWRITES } from './reasons.ts';
import { allCalls, type Call, memoized, programsOf } from './scripts/call.ts';
import { packagesOf } from './scripts/packages.ts';
import { operands } from './scripts/words.ts';
import { failsForWantOfTests } from './suites.ts';
import { END_TO_END, isPatchedCode } from './test-files.ts';
import { kindOfProgram, kindOfTool } from './tools.ts';
import { objectionToWords } from './unfit-programs.ts';

/** What a name says where the programs do not, since a script called `deploy` may be of any language. */
const NAMES: [string, RegExp][] = [
  [PUBLISHES, /^(pre|post)?(deploy|publish|release)\b(?!.*\b(check|test))|:(deploy|publish)$/],
  [
    NEEDS_DATABASE,
    /^(db|migrate)\b(?!.*\b(generate|check|validate|lint|test\.))|\b(db|migrate)[:_-](up|reset|setup)\b/,
  ],
  [REWRITES, /[:_-](fix|write)$|^fix\b/],
];
const RUNS_FILE = /^(node|tsx|ts-node|python3?|bash|sh)$/;

/** Why the call is not fit to be a check, if it is not. */
export function objectionTo(project: Project, call: Call): string | undefined {
  const reason = allCalls(call)
    .map((part) => objectionToOne(part, project))
    .find(Boolean);
  if (reason) return reason;
  const checks = programsOf(call).filter(kindOfProgram);
  if (checks.length > 0 && checks.every(({ mayFail }) => mayFail)) return 'it passes whatever it finds';
  return objectionToPython(project, call) ?? allCalls(call).map(objectionToName).find(Boolean);
}

const objectionToOne = memoized((call, project: Project): string | undefined => {
  if (call.fault) return call.fault;
  if (isPatchedCode(project, call.dir)) return PATCHED;
  if (call.name === undefined) return objectionToProgram(project, call);
  if (isFailingPlaceholder(call)) return 'it is a placeholder that always fails';
  // A task runner has options of its own. What is given to a package script shows in the script's own line.
  return /^(nx|turbo|lerna)$/.test(call.words[0] ?? '') ? objectionToWords(call.words) : undefined;
});

function objectionToProgram(project: Project, program: Call): string | undefined {
  if (needsBrowser(project, program)) return NEEDS_BROWSER;
  const reason = objectionToWords(program.words) ?? missingFile(project, program);
  if (reason) return reason;
  if (
    kindOfProgram(program) === 'format' &&
    !kindOfTool(program) &&
    !/check|lint|diff|dry/.test(`${program.callers} ${program.text}`)
  )
    return REWRITES;
  if (kindOfProgram(program) !== 'test') return undefined;
  if (/\bDOCKER_HOST=/.test(program.text)) return NEEDS_DOCKER;
  if (isEndToEnd(program)) return NEEDS_APP;
  return failsForWantOfTests(project, program) ? 'there is no test file for it' : undefined;
}

function objectionToName({ callers, words: [program = '', file = ''] }: Call): string | undefined {
  const names = [...callers, RUNS_FILE.test(program) ? posix.basename(file) : ''];
  return NAMES.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0];
}

/** By its folder, its script or what it is told to run, and not by what it is told to skip. */
function isEndToEnd({ dir, words, callers }: Call): boolean {
  const wanted = words.filter((word, at) => !/ignore|exclude|not |skip|[!$]/i.test(word + words[at - 1]));
  return [dir, ...callers, ...wanted].some((word) => END_TO_END.test(word));
}

/** npm's `echo "Error: no test specified" && exit 1`. */
function isFailingPlaceholder({ parts }: Call): boolean {
  const lines = parts.map(({ words }) => words.join(' '));
  return lines.at(-1) === 'exit 1' && lines.length <= 2 && lines.every((line) => /^(echo|exit) /.test(line));
}

const usesKarma = cached((project, dir) => {
  const config = project.read(dir, 'angular.json');
  return !/:(unit-test|jest)"|jest:run"/.test(config) || /"runner":\s*"karma"|"browsers":/.test(config);
});

function needsBrowser(project: Project, { dir, words: [program, ...args] }: Call): boolean {
  if (program === 'ng') return args[0] === 'e2e' || (args[0] === 'test' && usesKarma(project, dir));
  if (program !== 'node' || !/runTests?\.[cm]?js$/.test(args[0] ?? '')) return false;
  const own = packagesOf(project).get(enclosing(dir, packagesOf(project)) ?? '');
  return own?.dependencies.has('@vscode/test-electron') === true;
}

/** Only the usual places for scripts count, since a build may yet make a file anywhere else. */
function missingFile(project: Project, { dir, words: [program = '', ...args], isNested }: Call): string | undefined {
  const path = RUNS_FILE.test(program) && !args[0]?.startsWith('-') ? (operands(args)[0] ?? '') : program;
  const isScript = /^(\.\/)?(scripts?|tools)\/[\w./-]+\.\w+$|^[\w./-]+\.(sh|py)$/.test(path);
  return isScript && !isNested && !resolve(dir, path).startsWith('..') && !project.has(dir, path)
    ? `${path} does not exist`
    : undefined;
}

/** With no virtualenv of the script's own to keep them in, pip would fetch its packages for every tree. */
function objectionToPython(project: Project, call: Call): string | undefined {
  const lines = programsOf(call)
    .map(({ text }) => text)
    .join('\n');
  const makesOne = /-m venv\b|\bvirtualenv\b|\buv (venv|sync)\b|\bpoetry install\b/.test(lines);
  if (makesOne) return undefined;
  if (/\bpip3? install\b/.test(lines)) return 'it installs packages on every run';
  const isLocked = ['uv.lock', 'poetry.lock'].some((lock) => project.has(call.dir, lock));
  return /venv\/bin\//.test(lines) && !isLocked
    ? 'it needs a virtualenv that a clean checkout does not have'
    : undefined;
}
