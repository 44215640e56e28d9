import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { readInput } from '../limits.ts';
import { UserError } from '../problem.ts';
import { didYouMean } from '../text/suggest.ts';
import { parseScript, type Script } from './parse.ts';

/** The absolute path of a script that is given as a path from `dir`, or as the name of a saved one. */
export function findScript(word: string, dir: string): string {
  if (isFile(resolve(dir, word))) return resolve(dir, word);
  const known: string[] = [];
  for (const folder of claudeFolders(dir, 'workflows')) {
    const files = readdirSync(folder)
      .filter((name) => /\.m?js$/.test(name))
      .sort()
      .map((name) => join(folder, name));
    const names = files.map(savedName);
    const found = files[names.indexOf(word)] ?? files.find((file) => [basename(file), stem(file)].includes(word));
    if (found) return found;
    known.push(...names);
  }
  throw new UserError({
    message: `There is no script "${word}", as a file or in .claude/workflows/.${didYouMean(word, known)}`,
    fix: `Give the path of a script${known.length > 0 ? `, or one of ${[...new Set(known)].join(', ')}` : ''}.`,
  });
}

/** `dir` is the folder that messages name the file from. */
export function loadScript(file: string, dir: string): Script {
  const shown = file.startsWith(`${dir}/`) ? relative(dir, file) : file;
  if (!existsSync(file)) throw new UserError({ file: shown, message: 'The script is gone.', fix: 'Put it back.' });
  return parseScript(readInput(file, 'workflow script'), shown);
}

/** Where Claude Code keeps things of this kind: the nearest in the repository first, and the user's own last. */
export function claudeFolders(from: string, kind: 'workflows' | 'agents'): string[] {
  const homes: string[] = [];
  for (let dir = from; ; dir = dirname(dir)) {
    homes.push(join(dir, '.claude'));
    if (existsSync(join(dir, '.git')) || dir === dirname(dir)) break;
  }
  homes.push(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
  return homes.map((home) => join(home, kind)).filter((folder) => existsSync(folder) && statSync(folder).isDirectory());
}

/** A broken script goes by its file's name, so that asking for it says what is wrong with it. */
function savedName(file: string): string {
  try {
    return loadScript(file, '').name;
  } catch (error) {
    if (error instanceof UserError) return stem(file);
    throw error;
  }
}

function stem(file: string): string {
  return basename(file, extname(file));
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
