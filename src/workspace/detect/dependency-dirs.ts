/** Ignored folders that a pooled worktree keeps between stories: dependencies and caches, never build output. */
export const DEPENDENCY_DIRS = [
  'node_modules',
  '.yarn',
  '.pnpm-store',
  '.venv',
  'venv',
  '.tox',
  '.nox',
  '.mypy_cache',
  '.ruff_cache',
  'vendor',
];

const BUILT = [
  'dist',
  'build',
  'out',
  'target',
  'bin',
  'obj',
  'generated',
  '__generated__',
  '.next',
  '.nuxt',
  '.svelte-kit',
];
const SCRATCH =
  /^(\..*(cache|output).*|\.turbo|\.gradle|\.DS_Store|__pycache__|\.?coverage|htmlcov|logs?|te?mp|test-results|playwright-report|.*\.(log|tsbuildinfo|egg-info|py[co]|o))$/i;

/** Whether an ignored path is, by its name, what a build leaves. */
export function isBuildOutput(path: string): boolean {
  return BUILT.includes(path.split('/').findLast(Boolean) ?? '');
}

/** Whether an ignored path is, by its name, something that a tool made and can make again. */
export function isByProduct(path: string): boolean {
  const parts = path.split('/').filter(Boolean);
  // Among the sources, a folder named `build` is source that an ignore rule has caught by accident.
  const isBuilt = isBuildOutput(path) && (!parts.includes('src') || /generated|(bin|obj)\/$/.test(path));
  return isBuilt || parts.some((part) => DEPENDENCY_DIRS.includes(part) || SCRATCH.test(part));
}
