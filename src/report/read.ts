import { join } from 'node:path';
import { storyKeyOf } from '../core/changes.ts';
import { attemptOf, type RunState, type Task } from '../core/state.ts';
import { fileAt, splitNul, tryGit } from '../git/git.ts';
import { listRefs, openRepository, type Repository } from '../git/repository.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import { type Definition, readDefinition } from '../journal/definition.ts';
import { attemptDir, type RunPaths } from '../journal/paths.ts';
import { latestStory, plannedCopy } from '../journal/story-copies.ts';
import { unlessDamaged } from '../problem.ts';
import { mask } from '../secrets/secrets.ts';
import { readIfPresent, readRecord } from '../system/read-file.ts';
import { openTracker } from '../tracker/registry.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { isManifest } from '../verify/detect/detect.ts';
import type { ViewMoment } from '../views/moment.ts';
import { artifactCopies } from '../worktree/artifact-copies.ts';
import { keptArtifacts } from '../worktree/ignored-artifacts.ts';
import { projectSecrets } from '../worktree/known-secrets.ts';
import { leaseName } from '../worktree/task-worktree.ts';
import { isCode } from '../worktree/workspace.ts';
import { workRef } from '../worktree/worktree.ts';
import { buildReport } from './build.ts';
import { readChecks } from './checks.ts';
import type { ChangedFile, Report, TaskRecords } from './model.ts';

interface Stored {
  run: RunPaths;
  state: RunState;
  repo: Repository;
  definition: Definition;
  tracker: Tracker | undefined;
}

/** The report of any stored run, going or over. It changes nothing. With `keys`, only those tasks' files are read. */
export async function readReport(run: RunPaths, state: RunState, moment: ViewMoment, keys?: string[]): Promise<Report> {
  const repo = await openRepository(run.projectDir);
  const definition = readDefinition(run);
  const stored: Stored = { run, state, repo, definition, tracker: definition.layout && openTracker(definition.layout) };
  const tasks = [...state.tasks.values()].filter(
    ({ plan }) => plan.kind !== 'call' && (!keys || keys.includes(plan.key)),
  );
  const refs = await listRefs(repo, workRef(run.id, ''));
  const workOf = ({ commit, plan }: Task): string | undefined =>
    commit ?? refs.get(workRef(run.id, leaseName(run.id, plan)));
  const [commits, secrets] = await Promise.all([
    readCommits(
      stored,
      tasks.flatMap((task) => [workOf(task), landedAs(state, task)].filter((commit) => commit !== undefined)),
    ),
    projectSecrets(repo, definition.config.copy).then((found) => [...found.keys()]),
  ]);

  const records = new Map<string, TaskRecords>();
  for (const task of tasks) {
    const [work, landed] = [workOf(task), landedAs(state, task)];
    const story = task.plan.kind === 'story' ? await readStory(stored, task, work) : undefined;
    records.set(task.plan.key, {
      story: story && mask(story, secrets),
      planned: mask((task.plan.story ?? definition.stories[task.plan.key])?.text ?? '', secrets),
      files: commits.get(work ?? '')?.files,
      checks: task.commit ? readChecks(stored, task, commits.get(landed ?? '')?.tree) : undefined,
    });
  }
  return buildReport(state, moment, records);
}

/** The commit that its landing made and checked. `task.commit` differs if it was later rebased on the user's commits. */
function landedAs(state: RunState, task: Task): string | undefined {
  const outcomes = task.attempts.map((id) => attemptOf(state, id).end?.outcome);
  return outcomes.flatMap((outcome) => (outcome?.kind === 'passed' && outcome.commit) || []).at(-1);
}

/** The tree and changed files of each commit, by id. Commits that git no longer has are left out. */
async function readCommits(
  stored: Pick<Stored, 'repo' | 'tracker'>,
  ids: string[],
): Promise<Map<string, { tree: string; files: ChangedFile[] }>> {
  const commits = new Map<string, { tree: string; files: ChangedFile[] }>();
  if (ids.length === 0) return commits;
  const diff = ['diff-tree', '--stdin', '--always', '-r', '-z', '--numstat', '--no-renames', '--format=%H %T'];
  const { out } = await tryGit(stored.repo.top, diff, { input: `${[...new Set(ids)].join('\n')}\n` });
  let files: ChangedFile[] = [];
  for (const item of splitNul(out)) {
    const [, id, tree = ''] = /^(\w+) (\w+)$/.exec(item) ?? [];
    const [, added, removed, path] = /^\n?([\d-]+)\t([\d-]+)\t(.*)/s.exec(item) ?? [];
    if (id) {
      files = [];
      commits.set(id, { tree, files });
    } else if (path) {
      const kind = !isCode(stored, path) ? 'paperwork' : isManifest(path) ? 'manifest' : 'code';
      files.push({ path, added: linesOf(added), removed: linesOf(removed), kind });
    }
  }
  return commits;
}

function linesOf(count: string | undefined): number | null {
  return count === '-' ? null : Number(count);
}

/** The story file as this run left it. The copy in the user's checkout is not used, as a later run may have changed it. */
async function readStory(
  { run, state, repo, tracker }: Stored,
  task: Task,
  work?: string,
): Promise<string | undefined> {
  const kept = latestStory(run, state, task) ?? readIfPresent(plannedCopy(run, task.plan.key))?.toString();
  if (kept !== undefined || (task.attempts.length === 0 && !work)) return kept;

  // 0.1.0 kept no copies, and work that was taken over has none until its next attempt.
  const inputs = task.attempts.map((id) => join(attemptDir(run, attemptOf(state, id)), ATTEMPT_FILES.inputs));
  const path =
    inputs.flatMap((file) => Object.keys(readRecord<object>(file) ?? {})).at(-1) ??
    unlessDamaged(() => tracker?.storyFile(run.projectDir, storyKeyOf(task.plan)).path);
  if (path === undefined) return undefined;
  const ignored = task.commit ? artifactCopies(run).tip : keptArtifacts(run, leaseName(run.id, task.plan));
  const bytes = readIfPresent(join(ignored, path)) ?? (work && (await fileAt(repo.top, work, repo.prefix + path)));
  return bytes?.toString();
}
