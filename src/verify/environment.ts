import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../text/path-patterns.ts';
import { isToolFile } from '../worktree/copied-files.ts';
import type { Worktree } from '../worktree/worktree.ts';
import { withPython } from './python/layer.ts';
import type { PythonUse } from './python/use.ts';

type Variables = Record<string, string>;
type Place = Pick<Worktree, 'dir' | 'checkout'>;

/** They name a place of the user's that an install or a build would fill, and that all worktrees would share. */
const SHARED =
  /^(VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|UV_SYSTEM_PYTHON|PIP_(TARGET|PREFIX|PYTHON)|CARGO_(BUILD_)?TARGET_DIR)$/;
const SEARCH_PATH = /^(PATH|NODE_PATH|PYTHONPATH|MYPYPATH|CLASSPATH|(DY)?LD_LIBRARY_PATH)$/;

/** The user's variables for commands in a worktree. Those that lead into the user's checkout lead into the worktree instead. */
export function environmentIn(worktree: Worktree, env: Variables, python: PythonUse | undefined): Variables {
  const entries = Object.entries(env).flatMap(([name, value]) => {
    if (SHARED.test(name)) return [];
    if (SEARCH_PATH.test(name)) return [[name, movedSearchPath(worktree, value, env)]];
    return [[name, /^(HOME$|XDG_)/.test(name) ? value : movedIfPresent(worktree, value)]];
  });
  return withPython(Object.fromEntries(entries), worktree, python);
}

function movedSearchPath(place: Place, value: string, { VIRTUAL_ENV, CONDA_PREFIX }: Variables): string {
  const moved = (entry: string): string[] => {
    const path = fromTop(place, entry);
    if (path === undefined) return [entry];
    // Some users keep a compiler or a Python in the checkout. No setup makes those in a worktree, so they stay on the path.
    const isToolchain = /^\./.test(path) || [VIRTUAL_ENV, CONDA_PREFIX].some((home) => home && isWithin(entry, home));
    return [join(place.dir, path), ...(isToolchain ? [entry] : [])];
  };
  return value.split(delimiter).flatMap(moved).join(delimiter);
}

/** A path that the worktree lacks, such as an ignored key file, still leads to the user's checkout. So does an agent's own folder. */
function movedIfPresent(place: Place, value: string): string {
  const path = fromTop(place, value);
  return path !== undefined && !isToolFile(`${path}/`) && existsSync(join(place.dir, path))
    ? join(place.dir, path)
    : value;
}

/** Undefined for anything but a path in the user's checkout. */
function fromTop({ checkout }: Place, value: string): string | undefined {
  if (!isAbsolute(value)) return undefined;
  const real = existsSync(value) ? realpathSync(value) : value;
  const path = [value, real].find((each) => isWithin(each, checkout));
  return path && relative(checkout, path);
}
