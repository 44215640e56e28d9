import { isToolFile } from '../../worktree/copied-files.ts';
import { pythonPath } from '../detect/python-path.ts';

/** How a tree uses Python. */
export interface PythonUse {
  /** The folders that Python must look in first, from the project's folder. */
  path: string[];
  /** A lockfile's tool makes a virtualenv for the project, and would take an active one in its place. */
  hasOwnVirtualenv: boolean;
}

const PYTHON_FILE = /\.py$|(^|\/)(pyproject\.toml|requirements[^/]*\.txt)$/;
const LOCKFILE = /(^|\/)(uv|poetry|pdm|Pipfile)\.lock$/;
const PYTHON_COMMAND = /\b(pip|python)[\d.]*\b/;

/** Undefined if it has no Python, apart from the scripts of BMAD and the agents. */
export function pythonUse(projectDir: string, files: string[], setup: string[] = []): PythonUse | undefined {
  const hasOwn = (name: RegExp): boolean => files.some((path) => name.test(path) && !isToolFile(path));
  if (!hasOwn(PYTHON_FILE) && !setup.some((line) => PYTHON_COMMAND.test(line))) return undefined;
  return { path: pythonPath(projectDir, files), hasOwnVirtualenv: hasOwn(LOCKFILE) };
}
