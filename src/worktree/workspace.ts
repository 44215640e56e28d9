import { delimiter, join } from 'node:path';
import { stubPaths } from '../agents/adapters.ts';
import { isInert } from '../bmad/artifacts.ts';
import type { Listing } from '../core/run-plan.ts';
import type { FileChange } from '../git/changes.ts';
import { tryGit, userEnvironment } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { RunConfig } from '../journal/definition.ts';
import type { RunPaths } from '../journal/paths.ts';
import { namedSecrets } from '../secrets/secrets.ts';
import { readIfPresent } from '../system/read-file.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { type CopiedFiles, findCopiedFiles, sourceOf } from './copied-files.ts';
import { findSecrets } from './known-secrets.ts';
import { openPool, type Pool } from './pool.ts';
import { leaveMarks } from './secret-marks.ts';
import { keepSpares } from './spare-copies.ts';
import type { Leased } from './worktree.ts';

export interface WorkspaceBasis {
  repo: Repository;
  run: RunPaths;
  config: RunConfig;
  tracker: Tracker | undefined;
  /** The commit that the run began on. */
  start: string;
}

/** What all the worktrees of a run have in common. */
export interface Workspace extends WorkspaceBasis {
  pool: Pool;
  env: Record<string, string>;
  secrets: string[];
  /** The variable that holds each of them, where one does. */
  secretNames: Map<string, string>;
  copied: CopiedFiles;
  /** The user's global ignore rules, which ours would otherwise replace. */
  globalIgnores: string;

  /** Worktrees that are being made ready, by lease name: steps that overlap ask for the same one. */
  leasing: Map<string, Promise<Leased>>;
  /** The board's lines of the stories that were added during the run, by lease name. */
  listings: Map<string, { key: string; listing: Listing }>;
}

export async function openWorkspace(basis: WorkspaceBasis): Promise<Workspace> {
  const env = userEnvironment();
  const [found, globalIgnores] = await Promise.all([
    findCopiedFiles(basis.repo, basis.config.copy),
    readGlobalIgnores(basis.repo, env),
  ]);
  const pool = openPool(basis.repo);
  const copied = keepSpares(basis.repo, basis.run, pool.dir, found);
  const secretNames = findSecrets(env, copied, (path) => join(sourceOf(basis.repo.top, pool.dir, path), path));
  leaveMarks(pool.dir, namedSecrets(env, []));
  return {
    ...basis,
    pool,
    // Should a worktree lose its `.git`, the git of an agent, a hook or a test must not find a repository further up.
    env: { ...env, GIT_CEILING_DIRECTORIES: [pool.dir, env.GIT_CEILING_DIRECTORIES].filter(Boolean).join(delimiter) },
    secrets: [...secretNames.keys()],
    secretNames,
    copied,
    globalIgnores,

    leasing: new Map(),
    listings: new Map(),
  };
}

async function readGlobalIgnores({ top }: Repository, env: Record<string, string>): Promise<string> {
  const configured = await tryGit(top, ['config', '--path', 'core.excludesFile']);
  const fallback = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git', 'ignore');
  return readIfPresent(configured.ok ? configured.out : fallback)?.toString() ?? '';
}

/** Whether a path from the top of the repository is the product's, as opposed to the sprint's paperwork. */
export function isCode({ repo, tracker }: Pick<Workspace, 'repo' | 'tracker'>, path: string): boolean {
  return !(path.startsWith(repo.prefix) && isInert(path) && tracker?.isArtifact(path.slice(repo.prefix.length)));
}

export function codeOnly(workspace: Pick<Workspace, 'repo' | 'tracker'>, changes: FileChange[]): FileChange[] {
  return changes.filter(({ path }) => isCode(workspace, path));
}

/** The empty files that the agents' sandboxes may put in a worktree, by their paths from the top. */
export function sandboxStubs({ config, repo }: Pick<Workspace, 'config' | 'repo'>): string[] {
  return Object.values(config.agents).flatMap((settings) => stubPaths(settings, repo.prefix));
}
