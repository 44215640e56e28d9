import { posix } from 'node:path';
import { isWithin } from '../../../text/path-patterns.ts';
import type { Found } from '../ecosystem.ts';
import { cached, filesNamed, type Project, present } from '../project.ts';
import { poetryOptions, uvOptions } from './python-groups.ts';

/** Where a Python project's packages are, and how a command gets at them. */
export interface Environment extends Pick<Found, 'setup' | 'inputs' | 'installed'> {
  /** Goes before a command that must run inside it. Absent where the user's own Python is used. */
  run?: string;
  /** The command line for a tool. `asModule` puts the current folder on the import path, as `python -m` does. */
  command(tool: string, args: string[], asModule: boolean): string;
}

/**
 * Poetry installs into an active conda environment as into a virtualenv. Otherwise it keeps one virtualenv for each path in
 * its cache, outside the sandbox, and never removes it.
 */
const POETRY = 'env -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_VIRTUALENVS_CREATE=true poetry';
const PIPENV = 'PIPENV_VENV_IN_PROJECT=1 pipenv';

export const environmentOf = cached((project, dir): Environment => {
  const lock = ['uv.lock', 'poetry.lock', 'pdm.lock', 'Pipfile.lock'].find((name) => project.has(dir, name));
  if (!lock) return usersPython(project, dir);
  const manifests = isUvWorkspace(project, dir)
    ? filesNamed(project, /^pyproject\.toml$/).filter((path) => isWithin(path, dir))
    : present(project, dir, ['pyproject.toml']);
  const [setup, run] = managerCommands(project, dir, lock, manifests);
  const lacksPytest = lock === 'uv.lock' && !project.read(dir, lock).includes('name = "pytest"');
  return {
    setup,
    inputs: [...manifests, ...present(project, dir, [lock, 'Pipfile', '.python-version', 'uv.toml', 'poetry.toml'])],
    installed: [posix.join(dir, '.venv')],
    run,
    command: (tool, args, asModule) =>
      [
        run,
        ...(tool === 'pytest' && lacksPytest ? ['--with pytest'] : []),
        ...(asModule || tool === 'unittest' ? ['python -m'] : []),
        tool,
        ...args,
      ].join(' '),
  };
});

export function isUvWorkspace(project: Project, dir: string): boolean {
  return project.read(dir, 'pyproject.toml').includes('[tool.uv.workspace]');
}

function managerCommands(
  project: Project,
  dir: string,
  lock: string,
  manifests: string[],
): [setup: string, run: string] {
  if (lock === 'uv.lock') {
    const options = [
      '--frozen',
      ...(isUvWorkspace(project, dir) ? ['--all-packages'] : []),
      ...uvOptions(project, dir, manifests),
    ].join(' ');
    return [`uv sync ${options}`, `uv run ${options}`];
  }
  if (lock === 'poetry.lock') return [[POETRY, 'install', ...poetryOptions(project, dir)].join(' '), `${POETRY} run`];
  return lock === 'pdm.lock' ? ['pdm sync --dev', 'pdm run'] : [`${PIPENV} sync --dev`, `${PIPENV} run`];
}

function usersPython(project: Project, dir: string): Environment {
  const source = posix.join(dir, 'src/');
  const hasSource = project.files.some((path) => path.startsWith(source) && path.endsWith('.py'));
  const python = `${hasSource ? 'PYTHONPATH="src:$PYTHONPATH" ' : ''}python3`;
  return {
    command(tool, args) {
      if (tool.startsWith('python')) return [python, ...args].join(' ');
      return [...(/^(pytest|unittest)$/.test(tool) ? [python, '-m'] : []), tool, ...args].join(' ');
    },
  };
}
