import { join } from 'node:path';
import { isWorkDone } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import type { PullText } from '../forge/forge.ts';
import { type Private, safeMarkdown } from '../forge/text/safe.ts';
import { tryGit } from '../git/git.ts';
import { currentRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { reportMarkdown } from '../report/markdown.ts';
import { readReport } from '../report/read.ts';
import { writeWhole } from '../system/write-file.ts';
import { observe } from '../views/moment.ts';

/** It exists from a run's first push on. */
export function bodyFile({ dir }: RunPaths): string {
  return join(dir, 'pull-request.md');
}

/** The title and the body of the run's pull request. The body is also written to its file. */
export async function writePullText(
  run: RunPaths,
  state: RunState,
  isGoing: boolean,
  hidden: Private,
): Promise<PullText> {
  // The body is about the work. How the pull request itself stands is there for its readers to see.
  const work: RunState = { ...state, settings: { ...state.settings, pr: undefined }, controllerEnded: true };
  work.pull = { ...state.pull, obstacle: undefined };
  const carried = await carriedRuns(run, state);
  const reports = await Promise.all([
    ...carried.map((each) => readReport(each.run, each.state, observe(each.run, each.state, false))),
    readReport(run, work, observe(run, work, isGoing && !isWorkDone(state))),
  ]);
  const body = reports.map(reportMarkdown).join('\n\n');
  writeWhole(bodyFile(run), `${safeMarkdown(body, hidden)}\n`);
  return { key: `${run.id} ${state.settings.branch}`, title: titleOf((carried[0]?.state ?? state).plan), body };
}

/** A rework is a run of its own. Its pull request also has the sprint before it, unless the base has that already. */
async function carriedRuns(run: RunPaths, { settings }: RunState): Promise<{ run: RunPaths; state: RunState }[]> {
  const current = currentRuns(run.projectDir);
  const earlier = current.some(({ id }) => id === run.id)
    ? current.filter((each) => runNumber(each.id) < runNumber(run.id))
    : [];
  if (!settings.pr || earlier.length === 0) return [];
  const range = [`refs/heads/${settings.branch}`, `^refs/remotes/${settings.pr.remote}/${settings.pr.base}`];
  const { out: commits } = await tryGit(run.projectDir, ['rev-list', ...range, '--']);
  return earlier
    .sort((a, b) => runNumber(a.id) - runNumber(b.id))
    .map((each) => ({ run: each, state: readJournal(each.journal).state }))
    .filter(({ state }) => [...state.tasks.values()].some(({ commit }) => commit && commits.includes(commit)));
}

export function titleOf({ title, tasks }: Pick<RunState['plan'], 'title' | 'tasks'>): string {
  const [story, ...others] = tasks.filter(({ kind, skip }) => kind === 'story' && skip === undefined);
  return story && others.length === 0 ? `Story ${story.number ?? story.key}: ${story.title}` : title;
}
