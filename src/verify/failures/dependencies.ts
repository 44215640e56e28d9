import { basename, dirname, resolve } from 'node:path';
import type { Problem } from '../../problem.ts';
import { shellWord } from '../../text/plain.ts';
import { commandLine } from '../commands.ts';
import { openProject } from '../detect/project.ts';
import { changing, type Failure, NOT_FOUND, toPaste } from './failure.ts';
import { outsidePaths } from './outside-paths.ts';

const MISSING_PATH =
  /LINKED_PKG_DIR_NOT_FOUND|refers to a non-existing file|Distribution not found at: file:|failed to load source for dependency|replacement directory \S+ does not exist/;

export function outsideFolder({ output, setup, project }: Failure): Problem | undefined {
  const complaints = output
    .split('\n')
    .filter((line) => NOT_FOUND.test(line))
    .join('\n');
  const outside = project ? outsidePaths(openProject(project.dir, project.files)) : [];
  const named = outside.find(({ path, line }) =>
    [basename(path), /[@\w][\w./@-]*/.exec(line)?.[0]].some((name) => name && complaints.includes(name)),
  );
  if (!project || !named) {
    if (!MISSING_PATH.test(output)) return undefined;
    return {
      message: 'A dependency is a folder outside the repository, which a fresh checkout does not have beside it.',
      fix: 'Move that folder into the repository, or depend on a published version or a git URL.',
    };
  }
  const links = [...new Set(outside.map(({ path }) => path))].map((path) => {
    const parent = /^[./]+$/.test(dirname(path)) ? '' : `mkdir -p ${shellWord(dirname(path))} && `;
    return { dir: '.', run: `${parent}ln -sfn ${shellWord(resolve(project.dir, path))} ${shellWord(path)}` };
  });
  return {
    message: `${named.manifest} depends on ${named.written}, which is outside the project, so a fresh checkout does not have it.`,
    fix: `Move it into the repository, or link your copy. ${toPaste([...links, ...setup])}`,
  };
}

export function peerConflict(failure: Failure): Problem | undefined {
  const message = 'The peer dependencies conflict, so the package manager refuses to install them.';
  if (/\bcode ERESOLVE\b/.test(failure.output))
    return { message, fix: changing(failure, (run) => `${run} --legacy-peer-deps`) };
  if (!/ERR_PNPM_PEER_DEP_ISSUES/.test(failure.output)) return undefined;
  return { message, fix: changing(failure, (run) => `${run} --no-strict-peer-dependencies`) };
}

export function staleLockfile(failure: Failure): Problem | undefined {
  const stale: [RegExp, string][] = [
    [/`npm ci` can only install packages when/, 'npm install'],
    [/ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)/, 'pnpm install'],
    [/lockfile needs to be updated, but yarn|lockfile would have been modified/, 'yarn install'],
    [/lockfile had changes, but lockfile is frozen/, 'bun install'],
    [/The lockfile is out of date/, 'deno install'],
    [/pyproject\.toml changed significantly/, 'poetry lock'],
    [/--locked was passed/, 'cargo fetch'],
  ];
  const [, command] = stale.find(([pattern]) => pattern.test(failure.output)) ?? [];
  if (!command) return undefined;
  // A lockfile that was written with this option lacks the peers, which npm then misses.
  const ifLegacy =
    command === 'npm install'
      ? ` If you install with --legacy-peer-deps, ${changing(failure, (run) => `${run} --legacy-peer-deps`).replace('Put', 'put')}`
      : '';
  return {
    message: 'The lockfile does not match the manifest.',
    fix: `Run \`${commandLine({ dir: failure.failed.dir, run: command })}\` and commit the lockfile.${ifLegacy}`,
  };
}
