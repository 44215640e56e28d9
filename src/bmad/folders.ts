import { existsSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { UserError } from '../problem.ts';
import { isFolder } from '../system/read-file.ts';

/** Puts `epic-2` before `epic-10`. Intl.Collator does the same, and takes a third of a Node start to set up. */
function sortKey(name: string): string {
  return name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'));
}

/** A path as BMAD's files write it, relative to the project; undefined if it lies outside or keeps a placeholder. */
export function projectPath(projectDir: string, written: string): string | undefined {
  const path = written.replaceAll('\\', '/').replace(/^(\{project[-_]root\}\/*)+/, '');
  if (/[{}\0]|^[a-z]:\//i.test(path)) return undefined;
  const inside = relative(projectDir, resolve(projectDir, path));
  return inside === '..' || inside.startsWith('../') ? undefined : inside || '.';
}

/** The Markdown files in a folder and a few levels below, shallow ones first. The project's root is not searched through. */
export function listMarkdown(projectDir: string, folder: string): string[] {
  if (!isFolder(projectDir, folder)) return [];
  const patterns = folder === '.' ? ['*.md', '{stories,epics}/**/*.md'] : ['**/*.md'];
  const names = globSync(patterns, { cwd: join(projectDir, folder), deep: 4, ignore: ['**/node_modules/**'] });
  return names
    .map((name) => ({ name, depth: name.split('/').length, key: sortKey(name) }))
    .sort((a, b) => a.depth - b.depth || Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ name }) => posix.join(folder, name));
}

export function isArchived(path: string): boolean {
  return /(^|\/)([_.]|\d+[-_])?(archived?|archives|old|backups?|legacy|superseded|deprecated)([-_][^/]*)?\//i.test(
    path,
  );
}

/** The full path of a file that the sprint cannot do without. */
export function requireFile(projectDir: string, path: string): string {
  const full = join(projectDir, path);
  if (existsSync(full)) return full;
  throw new UserError({ file: path, message: `It is missing from ${projectDir}.`, fix: 'Put it back, and commit it.' });
}
