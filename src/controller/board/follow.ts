import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Engine, RunFacts } from '../../attempt/engine.ts';
import type { RunState } from '../../core/state.ts';
import { resolveCommit } from '../../git/git.ts';
import { noticeOnce } from '../../journal/write.ts';
import { isOpen, isRunnable } from '../../plan/runnable.ts';
import { readIfPresent, statIfPresent } from '../../system/read-file.ts';
import { shellWord } from '../../text/plain.ts';
import type { Sprint, Tracker } from '../../tracker/tracker.ts';
import { leaseName } from '../../worktree/task-worktree.ts';
import type { Replan } from './changes.ts';
import { additions, revisions } from './changes.ts';
import { readBoardAt, readSprint } from './reading.ts';
import { isGitAtWork, showsOwnBoard, sprintAt, versionsIn } from './source.ts';

type Run = RunFacts & Pick<Engine, 'journal' | 'currentTip'>;

/** An editor may write a file in several goes, and a board that is half there must not drop the rest. */
const SETTLED_AFTER_MS = 150;

/**
 * Returns a function that brings the run in line with the user's board and epics, committed or not. While the files are
 * unchanged it only reads their modification times, so it is called before every decision.
 */
export function followUsersBoard(run: Run, replan: Replan): () => Promise<void> {
  const { workspace, state } = run;
  const { tracker, repo } = workspace;
  // A run that was made for a rework has no selection to follow.
  if (!tracker || !state.plan.flows.story || state.plan.tasks.some(({ change, commit }) => change && !commit))
    return async () => {};
  const queue = pLimit(1);
  let isOwnBoard = true;
  let seen = '';
  let applied = '';

  const lookAt = async (): Promise<{ version: string; planning: string; commit: string | undefined }> => {
    const commit = isOwnBoard ? undefined : await branchCommit(run);
    const { board, planning } = versionsIn(tracker, workspace.run.projectDir);
    const head = readIfPresent(join(repo.gitDir, 'HEAD'));
    const holds = [...state.open].map(({ plan }) => plan.hold?.code);
    const ofRun = `${holds.filter((code) => code === 'withdrawn')} ${holds.includes('uncommitted') && run.currentTip()}`;
    return {
      version: `${board} ${planning} ${head} ${commit} ${ofRun}`,
      planning: `${planning} ${commit} ${ofRun}`,
      commit,
    };
  };

  async function check(sprintTracker: Tracker): Promise<void> {
    const { version, planning, commit } = await lookAt();
    if (version === seen || isGitAtWork(repo)) return;
    if (isOwnBoard !== (await showsOwnBoard(run))) {
      isOwnBoard = !isOwnBoard;
      return check(sprintTracker);
    }
    const dir = isOwnBoard ? workspace.run.projectDir : commit && (await sprintAt(workspace, sprintTracker, commit));
    const sprint = dir ? readSprint(state, sprintTracker, dir) : undefined;
    const meaning = meaningOf(state, sprint, planning);
    if (dir && sprint && meaning !== applied) {
      const board = await readBoardAt(run, replan, sprintTracker, { dir, sprint, isCommittedOnly: !isOwnBoard });
      const age = Date.now() - (statIfPresent(join(dir, sprintTracker.layout.board))?.mtimeMs ?? 0);
      await sleep(Math.max(0, SETTLED_AFTER_MS - Math.abs(age)));
      // Git, or an editor, may have replaced it meanwhile.
      if ((await lookAt()).version !== version || isGitAtWork(repo)) return check(sprintTracker);
      if (board.problem)
        noticeOnce(
          run.journal,
          `The run keeps its plan, as yours cannot be read: ${board.problem.message}`,
          board.problem.fix,
        );
      run.journal.append(...additions(run, board));
      run.journal.append(...revisions(run, board));
      noteUnselected(run, sprint);
      applied = meaning;
    }
    seen = version;
  }
  return () => queue(check, tracker);
}

function branchCommit({ workspace, state }: Run): Promise<string | undefined> {
  const { branch } = state.settings;
  return resolveCommit(workspace.repo.top, branch === undefined ? 'HEAD' : `refs/heads/${branch}`);
}

/**
 * A summary of all that the plan depends on. The run's own deliveries change the board but not this, so they cause no
 * new plan.
 */
function meaningOf(state: RunState, sprint: Sprint | undefined, planning: string): string {
  const hasLanded = (key = ''): boolean => state.tasks.get(key)?.end?.kind === 'done';
  return JSON.stringify([
    planning,
    sprint?.stories.map((story) => ({
      ...story,
      line: 0,
      status: isRunnable(story) || hasLanded(story.key) || story.status,
    })),
    sprint?.epics.map(({ id, retrospective }) => [id, retrospective?.open || hasLanded(retrospective?.key)]),
  ]);
}

function noteUnselected({ definition, journal, state }: Run, { stories }: Sprint): void {
  const known = new Set(definition.boardKeys);
  for (const { key } of stories.filter(
    (story) => isOpen(story) && !known.has(story.key) && !state.tasks.has(story.key),
  ))
    noticeOnce(
      journal,
      `${key} was added to the board, outside what this run has selected.`,
      `storyloop run ${shellWord(key)}`,
    );
}

/** Keeps the run's definition and workspace in step with what the journal says of its stories and epics. */
export function followPlannedTexts({ definition, workspace, journal, state }: Run): void {
  function update(): void {
    Object.assign(definition.stories, state.planned.stories);
    Object.assign(definition.epics, state.planned.epics);
    for (const { plan, startedOver } of state.tasks.values()) {
      if (startedOver) delete definition.notes[plan.key];
      const { key = '', listing } = plan.story ?? {};
      if (listing) workspace.listings.set(leaseName(workspace.run.id, plan), { key, listing });
    }
  }
  update();
  journal.listen(
    ({ type }) => ['story-added', 'task-revised', 'epic-revised', 'work-discarded'].includes(type) && update(),
  );
}
