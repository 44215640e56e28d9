import { lstatSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Place } from '../adapter.ts';
import { gitPointers } from '../writable.ts';

const IN_PROJECT =
  '.bash_profile .bashrc .profile .zprofile .zshrc .gitconfig .gitmodules .ripgreprc .idea .vscode .mcp.json';
const IN_CLAUDE_FOLDER =
  '.cc-writes agents commands hooks skills workflows routines output-styles launch.json loop.md scheduled_tasks.json settings.json settings.local.json';

/** The sandbox guards each of these names, where it is absent, with an empty read-only file. */
export const STUBS = [...IN_PROJECT.split(' '), ...IN_CLAUDE_FOLDER.split(' ').map((name) => `.claude/${name}`)];

/** Claude reads this one from every folder above the project too. */
export const STUBS_ABOVE = ['.mcp.json'];

export function removeStubs(place: Place, alone: boolean): void {
  const files = [...STUBS.map((name) => join(place.cwd, name)), ...gitPointers(place)];
  for (let folder = place.cwd; folder.length > place.worktree.length; folder = dirname(folder)) {
    files.push(...STUBS_ABOVE.map((name) => join(dirname(folder), name)));
  }
  if (alone) files.push(join(place.gitCommonDir, 'config.lock'));
  for (const file of files.filter(isStub)) rmSync(file, { force: true });
}

function isStub(file: string): boolean {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size === 0 && (stats.mode & 0o777) === 0o444;
  } catch {
    return false;
  }
}
