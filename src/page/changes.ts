import { join } from 'node:path';
import { attemptOf, type RunState, ruleOf, type Task } from '../core/state.ts';
import { resolveCommit, splitNul, tryGit } from '../git/git.ts';
import { type FilePatch, parsePatch, readPatch } from '../git/patch.ts';
import { openRepository } from '../git/repository.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Audit } from '../journal/audit.ts';
import { readDefinition } from '../journal/definition.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { manifestOf } from '../landing/lockfiles.ts';
import { formatBytes } from '../limits.ts';
import { mask } from '../secrets/secrets.ts';
import { readIfPresent, readRecord } from '../system/read-file.ts';
import { plain } from '../text/plain.ts';
import { openTracker } from '../tracker/registry.ts';
import { projectSecrets } from '../worktree/known-secrets.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import { isCode } from '../worktree/workspace.ts';
import { workRef } from '../worktree/worktree.ts';
import type { PageChange, PageFile } from './model.ts';

/** The changes of one run. A change's id is a commit's, or else the number of an attempt. */
export interface Changes {
  /** Undefined if it changed nothing. */
  ofAttempt(id: number): Promise<PageChange | undefined>;
  /** Its commit, or else its work so far. */
  ofTask(task: Task): Promise<PageChange | undefined>;
  /** The hunks of one file, or else what git says of it. */
  file(change: string, path: string, limit?: number): Promise<string | undefined>;
}

export const FILE_LIMIT = 1024 * 1024;
const COMMIT = /^[0-9a-f]{40,64}$/;
const KEPT_IN_MEMORY = 4;
const LOCKFILE = /(\.lock|\.lockfile|[.-]lock\.(json|ya?ml|hcl|toml)|\.resolved)$/;
const GENERATED =
  /(\.min\.(js|css)|\.(js|css)\.map|\.snap|\.pb\.go|_pb2\.py|\.generated\.\w+)$|(^|\/)(dist|vendor|node_modules|__generated__)\//;

export async function openChanges(run: RunPaths, state: RunState): Promise<Changes> {
  const repo = await openRepository(run.projectDir);
  const { config, layout } = readDefinition(run);
  const tracker = layout && openTracker(layout);
  const secrets = [...(await projectSecrets(repo, config.copy)).keys()];
  const recent = new Map<string, FilePatch[]>();

  async function filesOf(id: string): Promise<FilePatch[] | undefined> {
    if (recent.has(id)) return recent.get(id);
    const patch = COMMIT.test(id) ? await readPatch(repo.top, `${id}^`, id) : await patchOfAttempt(run, state, id);
    if (patch === undefined) return undefined;
    const files = parsePatch(patch);
    recent.set(id, files);
    for (const old of [...recent.keys()].slice(0, -KEPT_IN_MEMORY)) recent.delete(old);
    return files;
  }

  async function list(id: string): Promise<PageChange | undefined> {
    const files = await filesOf(id);
    if (!files?.length) return files ? undefined : 'gone';
    const marked = await markedAsGenerated(repo.top, files);
    const kindOf = (path: string): PageFile['kind'] => {
      if (manifestOf(path) || LOCKFILE.test(path)) return 'lockfile';
      if (marked.get(path) ?? GENERATED.test(path)) return 'generated';
      return isCode({ repo, tracker }, path) ? 'code' : 'paperwork';
    };
    return { id, files: files.map(({ text: _, ...file }) => ({ ...file, kind: kindOf(file.path) })) };
  }

  return {
    ofAttempt: async (id) => (attemptOf(state, id).end ? list(String(id)) : undefined),
    async ofTask({ commit, plan, attempts }): Promise<PageChange | undefined> {
      const work = commit ?? (await resolveCommit(repo.top, workRef(run.id, leaseName(run.id, plan))));
      const change = work === undefined ? undefined : await list(work);
      // The user may have rewritten the commit, and git dropped it since.
      const landing = attempts.findLast((id) => ruleOf(state, attemptOf(state, id)).kind === 'land');
      return change === 'gone' && landing !== undefined ? list(String(landing)) : change;
    },
    async file(change, path, limit = FILE_LIMIT): Promise<string | undefined> {
      const file = (await filesOf(change))?.find((each) => each.path === path);
      return file && shown(mask(plain(file.text), secrets), limit);
    },
  };
}

async function patchOfAttempt(run: RunPaths, state: RunState, id: string): Promise<string | undefined> {
  const attempt = state.attempts.get(Number(id));
  if (!attempt?.end) return undefined;
  const dir = attemptDir(run, attempt);
  const kept = readIfPresent(join(dir, ATTEMPT_FILES.change));
  if (kept) return kept.toString();
  // 0.1.0 kept only the ids of the trees.
  const trees = readRecord<Audit>(join(dir, ATTEMPT_FILES.audit))?.trees;
  return trees && trees.before !== trees.after ? readPatch(run.projectDir, trees.before, trees.after) : '';
}

/** What `.gitattributes` says, in the word that GitHub reads. It may also say that a file is not generated. */
async function markedAsGenerated(top: string, files: FilePatch[]): Promise<Map<string, boolean>> {
  const input = files.map(({ path }) => `${path}\0`).join('');
  const items = splitNul((await tryGit(top, ['check-attr', '-z', '--stdin', 'linguist-generated'], { input })).out);
  const marked = new Map<string, boolean>();
  for (let at = 0; at < items.length; at += 3) {
    const [path = '', , value] = items.slice(at, at + 3);
    if (value !== 'unspecified') marked.set(path, value === 'set' || value === 'true');
  }
  return marked;
}

function shown(text: string, limit: number): string {
  if (text === '') return '\\ The change was too large to keep.';
  const start = text.indexOf('\n@@');
  // With no hunks, the header is all there is to say: a rename, a mode, a binary file.
  const notes = text.slice(0, start < 0 ? undefined : start).split('\n');
  const said = notes.filter((line) => /^(old mode|new mode|rename|Binary)/.test(line)).map((line) => `\\ ${line}`);
  const body = [...said, ...(start < 0 ? [] : [text.slice(start + 1)])].join('\n') || '\\ The file is empty.';
  return body.length <= limit
    ? body
    : `${body.slice(0, limit)}\n\\ ${formatBytes(body.length - limit)} more is left out.`;
}
