import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { globSync } from 'tinyglobby';
import { lstatIfPresent, statIfPresent } from '../../system/read-file.ts';
import { oneLine } from '../../text/plain.ts';
import type { Place } from '../adapter.ts';

// Claude's sandbox closes the files from which an editor, or Claude itself, would run commands outside it. A story may
// still be about such a file. So the agent hands it over, and it becomes part of the change that is reviewed. No editor
// has the worktree open, and no session loads Claude settings that a story wrote until the user's checkout has them.

const SETTINGS = '.claude/settings.json';
const EDITORS_FILE = /^(?:[^.][^/]*\/)*\.(vscode|idea)\/./;
const MOST_BYTES = 1024 * 1024;

/** Copies `<tmp>/protected/` to the project. Returns why, for each file that it leaves out. */
export function writeProtectedFiles(place: Place): string[] {
  const folder = join(place.tmp, 'protected');
  if (!lstatIfPresent(folder)?.isDirectory()) return [];
  return globSync('**', { cwd: folder, dot: true, followSymbolicLinks: false }).flatMap((path) => {
    const [source, target] = [join(folder, path), join(place.cwd, path)];
    const objection = objectionTo(path, source, place);
    if (objection) return `${oneLine(path)} was not put in place: ${objection}.`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, readFileSync(source));
    return [];
  });
}

function objectionTo(path: string, source: string, place: Place): string | undefined {
  if (path !== SETTINGS && !EDITORS_FILE.test(path))
    return `only .vscode/, .idea/ and a new ${SETTINGS} can be handed over`;
  if (path === SETTINGS && userHasSettings(place)) return 'the project has one, which only a person may change';
  const stats = lstatSync(source);
  if (!stats.isFile() || stats.size > MOST_BYTES) return 'it is not a plain file of at most 1 MB';
  // We write from outside the sandbox, so a link must not lead us out of the worktree.
  return isPlainPath(realpathSync(place.cwd), path.split('/')) ? undefined : 'a link or a file is in its way';
}

function isPlainPath(folder: string, [name = '', ...rest]: string[]): boolean {
  const stats = lstatIfPresent(join(folder, name));
  if (!stats) return true;
  return rest.length === 0 ? stats.isFile() : stats.isDirectory() && isPlainPath(join(folder, name), rest);
}

/** Whether the worktree has Claude settings that a story wrote, whichever agent it was. An empty file is a stub. */
export function hasSettingsFromStory(place: Place): boolean {
  return Boolean(statIfPresent(join(place.cwd, SETTINGS))?.size) && !userHasSettings(place);
}

/** The commit counts as well, since the user may have switched to a branch without them. */
function userHasSettings({ origin, cwd }: Place): boolean {
  if (!origin || existsSync(join(origin.checkout, SETTINGS))) return true;
  return !execaSync('git', ['cat-file', '-e', `${origin.commit}:./${SETTINGS}`], { cwd, reject: false }).failed;
}
