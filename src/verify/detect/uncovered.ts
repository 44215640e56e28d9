import { posix } from 'node:path';
import { isWithin } from '../../text/path-patterns.ts';
import type { UncoveredFolder } from './commands.ts';
import { foldersAbove, nearest, type Project } from './project.ts';
import { type Call, programsOf } from './scripts/call.ts';
import { projectFolders, testsRunBy } from './suites.ts';
import { isClearlyTest, isPatchedCode } from './test-files.ts';

const NAMED_AS_TEST = /test|spec|\.cy\./i;
const SUPPORT = /(^|\/)_*(helpers?|utils?|support|mocks?|stubs?|factories|common|setup)_*(\/|\.\w+$)/i;

/** The widest folders, each within one project, that have tests and none that the checks run. */
export function uncoveredFolders(project: Project, checks: Call[]): UncoveredFolder[] {
  const run = new Set(checks.flatMap(programsOf).flatMap((program) => [...testsRunBy(project, program)]));
  const covered = new Set([...run].flatMap(foldersAbove));
  const tests = project.tracked.filter(
    (path) => !run.has(path) && isClearlyTest(path) && !isPatchedCode(project, posix.dirname(path)),
  );
  const isNamed = (path: string): boolean =>
    NAMED_AS_TEST.test(posix.basename(path)) && !/(^|\/)(helpers?|support)\//.test(path);
  const examples = new Map<string, string>();
  // Those that are named as tests make the better examples.
  for (const path of [...tests.filter(isNamed), ...tests.filter((path) => !isNamed(path) && !SUPPORT.test(path))]) {
    const top = nearest(path, projectFolders(project)) ?? '.';
    const dir = foldersAbove(path).findLast((folder) => isWithin(folder, top) && !covered.has(folder));
    if (dir === undefined || examples.has(dir)) continue;
    // Below a folder of tests that do run, a file that is not named as a test is one of their helpers.
    if (isNamed(path) || !/(^|\/)(tests?|__tests__)\//.test(dir)) examples.set(dir, path);
  }
  return [...examples.keys()]
    .sort()
    .filter((dir) => !nearest(dir, examples))
    .map((dir) => ({ dir, example: examples.get(dir) ?? '' }));
}
