import { existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { ownPath } from '../../installation.ts';
import { UserError } from '../../problem.ts';
import { runShell } from '../../system/shell.ts';
import { isWithin } from '../../text/path-patterns.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import type { Worktree } from '../../worktree/worktree.ts';
import type { PythonUse } from './use.ts';

// Each worktree has a layer: a virtualenv of its own that also sees the user's packages. Whatever is installed goes into
// the layer, and whatever leads to the user's checkout is led to the worktree.

/** These files run in the user's Python, so the build copies them as they are. */
const SCRIPTS = fileURLToPath(new URL('layer-scripts', import.meta.url));
/** A version manager's `python3` is on PATH whether or not it works. With none that does, there is nothing to guard. */
const WITH_USERS_PYTHON = 'for python in python3 python; do ! $python -c "" 2>/dev/null || exec $python -B "$@"; done';
const MADE_WITHIN_MS = 120_000;

export function layerOf({ metaDir }: Pick<Worktree, 'metaDir'>): string {
  return join(metaDir, 'python');
}

/** Makes the layer if the tree needs one, or keeps one that still fits the user's Python. Returns whether it is new. */
export async function makeLayer(
  { env, secrets, run }: Pick<Workspace, 'env' | 'secrets' | 'run'>,
  worktree: Worktree,
  python: PythonUse | undefined,
): Promise<boolean> {
  if (!python && !env.VIRTUAL_ENV) return false;
  const args = [join(ownPath(SCRIPTS), 'make_layer.py'), layerOf(worktree), worktree.checkout, worktree.dir];
  const { ok, output } = await runShell(['/bin/sh', '-c', WITH_USERS_PYTHON, 'sh', ...args], {
    // A version manager picks the Python by the folder.
    cwd: run.projectDir,
    env: { ...env, PYTHONPATH: undefined },
    timeoutMs: MADE_WITHIN_MS,
    secrets,
  });
  if (ok) return /^made$/m.test(output);
  throw new UserError({
    message: `Your Python cannot make a virtualenv, without which the checks could test your checkout in place of a story's work.\n${output}`,
    fix: 'Make `python3 -m venv --without-pip FOLDER` work.',
  });
}

export function removeLayer(worktree: Worktree): void {
  rmSync(layerOf(worktree), { recursive: true, force: true });
}

/** `env` with the worktree's own Python in front of the user's. */
export function withPython(
  env: Record<string, string>,
  worktree: Worktree,
  python: PythonUse | undefined,
): Record<string, string> {
  // With these, a pip that is called by its path or outside any layer refuses to change the user's packages.
  const own: Record<string, string> = { ...env, PIP_REQUIRE_VIRTUALENV: 'true', PIP_USER: 'false' };
  const layer = layerOf(worktree);
  const hasLayer = existsSync(layer);
  const first = [
    ...(hasLayer ? [join(layer, 'startup')] : []),
    ...(python?.path ?? []).map((folder) => join(worktree.projectDir, folder)),
  ];
  if (first.length > 0) own.PYTHONPATH = [...first, env.PYTHONPATH].filter(Boolean).join(delimiter);
  if (!hasLayer) return own;

  // A virtualenv that setup makes, where the user has theirs or where a lockfile's tool puts it, comes before the layer.
  const entries = (env.PATH ?? '').split(delimiter);
  const inWorktree = entries.filter((entry) => entry.startsWith(`${worktree.dir}/`));
  const ofTool = python?.hasOwnVirtualenv ? [join(worktree.projectDir, '.venv', 'bin')] : [];
  own.PATH = [...new Set([...inWorktree, ...ofTool, join(layer, 'bin'), ...entries])].join(delimiter);
  if (!python?.hasOwnVirtualenv) return { ...own, VIRTUAL_ENV: layer };
  // Otherwise these tools would use an active conda environment, or one in their cache that outlives the worktree's setup.
  const { CONDA_PREFIX: _, ...others } = own;
  return { ...others, POETRY_VIRTUALENVS_IN_PROJECT: 'true', PIPENV_VENV_IN_PROJECT: '1' };
}

/** Whether a virtualenv holds a copy of the worktree's own code, as `pip install .` leaves. */
export function holdsCopyOf({ dir }: Worktree, virtualenv: string): boolean {
  return globSync('lib/*/site-packages/*.dist-info/direct_url.json', { cwd: virtualenv, absolute: true }).some(
    (file) => {
      const { url, dir_info: folder } = JSON.parse(readFileSync(file, 'utf8'));
      return folder && !folder.editable && isWithin(fileURLToPath(url), dir);
    },
  );
}
