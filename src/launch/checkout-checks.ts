import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { statusOf } from '../git/changes.ts';
import { resolveCommit, tryGit } from '../git/git.ts';
import { listRefs, type Repository } from '../git/repository.ts';
import type { Plan } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import type { Problem } from '../problem.ts';
import { someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';
import { isToolFile } from '../worktree/copied-files.ts';
import { isCode } from '../worktree/workspace.ts';
import type { Project } from './project.ts';

const MOST_FILES_NAMED = 8;
/** Where other orchestrators keep their own state, which is neither planning nor a story's work. */
const OTHER_TOOLS = /^\.bmad-loop\/|(?:^|\/)story-automator\//;

/** Agents work on a copy of the last commit, so they would not see what the checkout has beyond it. */
export async function checkUncommitted(
  repo: Repository,
  project: Project,
  plan: Plan,
  taken: (key: string) => boolean,
): Promise<Problem[]> {
  const { tracker, dir } = project;
  if (!tracker) return [];
  const { board, epicsFiles, planningDir } = tracker.layout;
  const stories = plan.stories.filter(isRunnable);
  const halfDone = stories.filter(({ key, status }) => ['in-progress', 'review'].includes(status) && !taken(key));
  const dirty = (await statusOf(repo.top, [], repo.prefix ? [repo.prefix] : []))
    .map(({ path }) => path.slice(repo.prefix.length))
    // One that ends in a slash is a repository of its own, of which `git add` would make a link.
    .filter((path) => !OTHER_TOOLS.test(path) && !path.endsWith('/'));
  const artifacts = dirty.filter((path) => tracker.isArtifact(path));
  const files = artifacts.length > 0 ? tracker.storyFiles(dir) : undefined;
  const storyFiles = stories.flatMap(({ key }) => files?.get(key) ?? []);
  const needed = new Set([board, ...epicsFiles, ...storyFiles]);
  const isPlanning = (path: string): boolean =>
    planningDir !== tracker.layout.storiesDir && path.startsWith(`${planningDir}/`);
  const planning = dirty.filter(
    (path) => needed.has(path) || (artifacts.includes(path) && isPlanning(path) && path.endsWith('.md')),
  );
  const code = dirty.filter(
    (path) => isCode({ repo, tracker }, repo.prefix + path) && !needed.has(path) && !isToolFile(path),
  );

  const problems = uncommittedPlanning(dir, planning);
  if (halfDone.length > 0 && code.length > 0) {
    // Naming no path would take an untracked BMAD install or config along.
    const paths = code.length > MOST_FILES_NAMED ? [...new Set(code.map((path) => path.replace(/\/.*/s, '')))] : code;
    const stash = `${inProject(dir)}git stash push -u -- ${words(paths)}`;
    problems.push({
      message: `${someOf(halfDone.map(({ key }) => key))} is under way, and your checkout has uncommitted code that may be its work: ${someOf(code)}.`,
      fix: `If it is: ${commitCommand(dir, paths, `wip: ${halfDone[0]?.key}`)}\n       If it is not: ${stash}`,
    });
  }
  return problems;
}

/** For planning files that storyloop is about to change. Its commit could not be delivered over the user's edits. */
export async function checkCommitted(repo: Repository, dir: string, paths: string[]): Promise<Problem[]> {
  const dirty = await statusOf(
    repo.top,
    [],
    paths.map((path) => repo.prefix + path),
  );
  return uncommittedPlanning(
    dir,
    dirty.map(({ path }) => path.slice(repo.prefix.length)),
  );
}

function uncommittedPlanning(dir: string, paths: string[]): Problem[] {
  if (paths.length === 0) return [];
  const message = `Agents would not see these planning files, as they have uncommitted changes: ${someOf(paths)}.`;
  return [{ message, fix: commitCommand(dir, paths, 'docs: plan the sprint') }];
}

/** Before the first commit agents see an empty folder, whatever the user has written. `given` they are shown anyway. */
export async function noteUnseenFiles(repo: Repository, given: string[]): Promise<Problem[]> {
  if (await resolveCommit(repo.top, 'HEAD')) return [];
  const paths = (await statusOf(repo.top, [], []))
    .map(({ path }) => path)
    .filter((path) => !given.includes(join(repo.top, path)) && !isToolFile(path) && !path.startsWith('.'));
  if (paths.length === 0) return [];
  const message = `The repository has no commit yet, so agents do not see ${someOf(paths, MOST_FILES_NAMED)}.`;
  return [{ message, fix: 'If they should build on that, commit it and add --fresh.' }];
}

function commitCommand(dir: string, paths: string[], message: string): string {
  // `git add` refuses a path whose removal is staged.
  const present = paths.filter((path) => existsSync(join(dir, path)));
  const add = present.length > 0 ? `git add -- ${words(present)} && ` : '';
  return `${inProject(dir)}${add}git commit -m ${shellWord(message)} -- ${words(paths)}`;
}

function words(paths: string[]): string {
  return paths.map(shellWord).join(' ');
}

function inProject(dir: string): string {
  return process.cwd() === dir ? '' : `cd ${shellWord(dir)} && `;
}

/** What would make every landing fail, after the agents have been paid. */
export async function checkCanCommit(repo: Repository): Promise<Problem[]> {
  const [identity, refs] = await Promise.all([
    tryGit(repo.top, ['var', 'GIT_COMMITTER_IDENT']),
    listRefs(repo, 'refs/heads/storyloop'),
  ]);
  const problems: Problem[] = [];
  if (!identity.ok) {
    problems.push({
      message: 'git does not know who you are, so it cannot commit.',
      fix: 'git config user.name "Your Name" && git config user.email you@example.com',
    });
  }
  if (refs.has('refs/heads/storyloop')) {
    problems.push({
      message: 'A branch is named "storyloop", which keeps git from making the branches storyloop/<story>.',
      fix: 'git branch -m storyloop storyloop-work',
    });
  }
  return problems;
}

export async function checkNewBranch(repo: Repository, name: string, start: string): Promise<Problem[]> {
  const isValid =
    !/^(-|storyloop(\/|$)|HEAD$)/.test(name) && (await tryGit(repo.top, ['check-ref-format', `refs/heads/${name}`])).ok;
  if (!isValid)
    return [{ message: `"${name}" cannot be the name of the branch.`, fix: 'For example: --branch sprint-2' }];
  const refs = await listRefs(repo, `refs/heads/${name}`);
  if (refs.size === 0 || refs.get(`refs/heads/${name}`) === start) return [];
  return [
    {
      message: `The branch ${name} exists already.`,
      fix: `Choose another name, or run on it: git switch ${shellWord(name)}`,
    },
  ];
}
