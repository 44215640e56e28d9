import { join, posix } from 'node:path';
import { fileAt, git, splitNul } from '../../git/git.ts';
import { readIfPresent } from '../../system/read-file.ts';
import { shellWord } from '../../text/plain.ts';
import type { Command } from '../detect/commands.ts';
import { fieldsOf, stringsOf, tomlFields } from '../detect/manifests.ts';

// A project with no lockfile runs on the packages that the user has installed. Those lack what a story adds.

const MANIFESTS = ['**/requirements*.txt', '**/requirements/*.txt', '**/pyproject.toml'].map(
  (glob) => `:(glob)${glob}`,
);
const NOT_FOR_CHECKS = /(^|[/_.-])(docs?|examples?|fixtures|testdata)([/_.-]|$)/;

/** The commands that install what the staged manifests require, and those of `start` did not. */
export async function installsOfNewRequirements(
  projectDir: string,
  start: string,
): Promise<(Command & { manifest: string })[]> {
  const list = [
    'diff-index',
    '--cached',
    '--relative',
    '--name-only',
    '-z',
    '--diff-filter=AM',
    start,
    '--',
    ...MANIFESTS,
  ];
  const installs = [];
  for (const manifest of splitNul(await git(projectDir, list)).filter((path) => !NOT_FOR_CHECKS.test(path))) {
    const read = manifest.endsWith('.txt') ? linesOf : declaredIn;
    const before = read((await fileAt(projectDir, start, `./${manifest}`))?.toString() ?? '');
    const added = read(readIfPresent(join(projectDir, manifest))?.toString() ?? '').filter(
      (each) => !before.includes(each),
    );
    // A file's options, such as its index, hold for its lines.
    const words = manifest.endsWith('.txt') ? ['-r', posix.basename(manifest)] : ['--', ...added];
    if (added.length > 0)
      installs.push({ dir: posix.dirname(manifest), run: `pip install ${words.map(shellWord).join(' ')}`, manifest });
  }
  return installs;
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.replace(/(^|\s)#.*/s, '').trim() || []);
}

function declaredIn(text: string): string[] {
  const pyproject = tomlFields(text);
  const project = fieldsOf(pyproject.project);
  const sets = [project['optional-dependencies'], pyproject['dependency-groups']]
    .flatMap((each) => Object.entries(fieldsOf(each)))
    .filter(([name]) => !NOT_FOR_CHECKS.test(name));
  return [project.dependencies, ...sets.map(([, list]) => list)].flatMap(stringsOf);
}
