import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Base, Layer } from '../core/run-plan.ts';
import { changesBetween } from '../git/changes.ts';
import { git, tryGit } from '../git/git.ts';
import { editTree } from '../git/scratch-index.ts';
import { commitTree } from './work-ref.ts';
import type { Workspace } from './workspace.ts';

// A story that is built ahead stands on one commit of ours: a tip of the run with its needs' unlanded work on it.
// That commit never lands. The story's own change is what differs from it, and only that is put on the tip.

const SUBJECT = 'base: work that has not landed';

type Place = Pick<Workspace, 'repo' | 'run' | 'tracker'>;

class LayerConflict extends Error {}

/** Undefined if the layers conflict with each other or with the tip. */
export async function stackLayers(place: Place, tip: string, on: Layer[]): Promise<Base | undefined> {
  const snapshots = on.map(({ snapshot }) => snapshot);
  const commit = on.length === 0 ? tip : await stack(place, tip, snapshots, on);
  return commit === undefined ? undefined : { commit, tip, on };
}

/** What a commit is as a base. Its message lists its layers, so this holds after any crash and in any later run. */
export async function readBase(dir: string, commit: string): Promise<Base> {
  const [tip = '', subject, layers = ''] = (await logOne(dir, '%P%n%s%n%b', [commit])).split('\n');
  return subject === SUBJECT ? { commit, tip, on: JSON.parse(layers) } : { commit, tip: commit, on: [] };
}

/**
 * A person who rebases a story's branch, or merges into it, takes its layers along. They must not pass for the
 * story's own change, so this returns `upstream` with them on it.
 */
export async function withLayersOf(place: Place, head: string, upstream: string): Promise<string> {
  const { top } = place.repo;
  const found = await logOne(top, '%H', [`--grep=^${SUBJECT}$`, head, `^${upstream}`]);
  return (found && (await stack(place, upstream, [found], (await readBase(top, found)).on))) || upstream;
}

function logOne(dir: string, format: string, revisions: string[]): Promise<string> {
  return git(dir, ['log', '--no-show-signature', '-1', '--basic-regexp', `--format=${format}`, ...revisions, '--']);
}

async function stack(place: Place, tip: string, commits: string[], on: Layer[]): Promise<string | undefined> {
  const { repo, run } = place;
  try {
    const tree = await editTree({ dir: repo.top, scratch: run.dir }, tip, async (env) => {
      for (const commit of commits) await applyOwnChange(place, commit, env);
    });
    return await commitTree(repo.top, tree, tip, `${SUBJECT}\n\n${JSON.stringify(on)}`);
  } catch (error) {
    if (error instanceof LayerConflict) return undefined;
    throw error;
  }
}

/** The files that every story writes stay as the tip has them, as git cannot merge them. */
async function applyOwnChange(
  { repo, run, tracker }: Place,
  commit: string,
  env: Record<string, string>,
): Promise<void> {
  // No ref holds a snapshot, so a user's `git gc --prune=now` may have removed it.
  const changes = await changesBetween(repo.top, `${commit}^`, commit).catch(() => Promise.reject(new LayerConflict()));
  const isShared = (path: string): boolean =>
    tracker?.sharedFiles.includes(path) || tracker?.isRegenerated(path) || false;
  const shared = changes.filter(({ path }) => path.startsWith(repo.prefix) && isShared(path.slice(repo.prefix.length)));
  if (shared.length === changes.length) return;
  const others = shared.map(({ path }) => `:(exclude,literal)${path}`);
  const diff = ['diff-tree', '-p', '--binary', '--full-index', `${commit}^`, commit, '--', '.', ...others];
  const { bytes: input } = await tryGit(repo.top, diff);
  const apply = ['apply', '--cached', '--3way', '--whitespace=nowarn', '--no-ignore-whitespace'];
  // Even with `--cached`, git checks out a file that both sides add, so it must not run in the user's checkout.
  const empty = mkdtempSync(join(run.dir, 'apply-'));
  try {
    const elsewhere = { ...env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: empty };
    if (!(await tryGit(empty, apply, { env: elsewhere, input })).ok) throw new LayerConflict();
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
}
