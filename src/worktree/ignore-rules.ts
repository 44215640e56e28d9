import { basename, dirname, join, posix } from 'node:path';
import type { FileChange } from '../git/changes.ts';
import { fileAt, gitOnPaths, tryGit } from '../git/git.ts';
import { namesIn, readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';

const NOTE = '# Kept from before. To commit a file that one of these matches, add a rule that starts with "!" below.';

/**
 * Puts back the rules that the work has dropped from a `.gitignore`, as a scaffolder does when it writes its own.
 * Returns the new files that they match. The rules go first, so that one which lets a file in on purpose still wins.
 */
export async function restoreIgnoreRules(
  dir: string,
  base: string,
  changes: FileChange[],
): Promise<string[] | undefined> {
  const restored: string[] = [];
  for (const { path } of changes.filter(
    (change) => change.kind !== 'added' && basename(change.path) === '.gitignore',
  )) {
    if (namesIn(join(dir, dirname(path))).length === 0) continue;
    const text = (readIfPresent(join(dir, path))?.toString() ?? '').replace(/^\uFEFF/, '');
    const dropped = await droppedRules(dir, dirname(path), (await fileAt(dir, base, path))?.toString() ?? '', text);
    if (dropped.length === 0) continue;
    const lines = [NOTE, ...dropped, ...(text ? [''] : []), text];
    writeWhole(join(dir, path), lines.join(text.includes('\r\n') ? '\r\n' : '\n'));
    await gitOnPaths(dir, ['add', '-f'], [path]);
    restored.push(...dropped);
  }
  if (restored.length === 0) return undefined;
  const added = changes.filter(({ kind }) => kind === 'added').map(({ path }) => path);
  return [...(await matchRules(dir, added))].filter(([, rule]) => restored.includes(rule)).map(([path]) => path);
}

/** A rule that is only written another way is not dropped. The exceptions to those that are come back with them. */
async function droppedRules(dir: string, folder: string, before: string, now: string): Promise<string[]> {
  const kept = new Set(rulesIn(now));
  const gone = rulesIn(before).filter((rule) => !kept.has(rule));
  const sampleOf = (rule: string): string =>
    posix.join(
      folder,
      rule.replace(/\\(.)|\[[!^].*?\]|\[(.).*?\]|\*+|\?/g, (_, escaped, first) => escaped ?? first ?? 'z'),
      'z',
    );
  const ignoring = gone.filter((rule) => !rule.startsWith('!'));
  const covered = await matchRules(dir, ignoring.map(sampleOf));
  const lost = ignoring.filter((rule) => !covered.has(sampleOf(rule)));
  return lost.length === 0 ? [] : gone.filter((rule) => lost.includes(rule) || rule.startsWith('!'));
}

function rulesIn(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines
    .map((line) => line.replace(/(?<![\\ ]) +$/, ''))
    .filter((line) => line.trim() !== '' && !line.startsWith('#'));
}

/** Those of the paths that the project's own rules ignore, each with its rule. */
async function matchRules(dir: string, paths: string[]): Promise<Map<string, string>> {
  const check = ['-c', 'core.excludesFile=/dev/null', 'check-ignore', '--no-index', '-v', '-z', '--stdin'];
  const { out } = await tryGit(dir, check, { input: paths.join('\0') });
  const matches = [...out.matchAll(/[^\0]*\0\d+\0([^\0]+)\0([^\0]+)\0/g)];
  return new Map(matches.filter(([, rule]) => !rule?.startsWith('!')).map(([, rule = '', path = '']) => [path, rule]));
}
