import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { alteredCriteria } from '../bmad/story-criteria.ts';
import { withAnswers, withFindings, withFindingsReopened } from '../bmad/story-edits.ts';
import { readStoryRecord } from '../bmad/story-record.ts';
import { storyKeyOf } from '../core/changes.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import { servedBy } from '../core/state.ts';
import type { Remark } from '../core/terms.ts';
import { deferralRemarks } from '../gates/evidence.ts';
import { ATTEMPT_FILES } from '../journal/attempt-files.ts';
import type { Opening } from '../journal/opening.ts';
import { plannedCopy } from '../journal/story-copies.ts';
import { readInput } from '../limits.ts';
import { gateHas, plansStory } from '../loop/loop.ts';
import { unlessDamaged } from '../problem.ts';
import { mask } from '../secrets/secrets.ts';
import { readIfPresent } from '../system/read-file.ts';
import { writeWhole } from '../system/write-file.ts';
import { clip, oneLine } from '../text/plain.ts';
import type { Workspace } from '../worktree/workspace.ts';
import type { ActiveAttempt } from './active.ts';
import { forStoryFile } from './prompt/guidance.ts';
import { rewriteStory } from './status-edits.ts';

// What storyloop does with a story's file around each attempt. A file that is missing or damaged is left to the gate.

type Stories = Pick<Workspace, 'run' | 'tracker' | 'secrets'>;

/** Before the agent: writes in what people have said, and returns the file as the agent will find it. */
export function openStory(workspace: Stories, active: ActiveAttempt, dir: string): Opening['story'] {
  const { task, step } = active;
  if (step.access === 'read') return undefined;
  const planned = plannedCopy(workspace.run, task.plan.key);
  const story = maskedStory(workspace, task.plan, dir);
  if (plansStory(step)) rmSync(planned, { force: true });
  else if (story && !existsSync(planned)) writeWhole(planned, story.text);
  if (!story) return { path: '', text: '' };
  // As an open finding, a rejection binds the repair, and the next reviewer checks it.
  const isRework = servedBy(task, step.id)?.rule.kind === 'ask';
  const rejections = task.guidance.filter(({ kind }) => isRework && kind === 'rejection');
  rewriteStory(join(dir, story.path), (bytes) =>
    withFindings(
      withAnswers(bytes, forStoryFile(task.guidance)),
      rejections.map(({ text }) => oneLine(`A person rejected the work: ${text}`)),
    ),
  );
  return maskedStory(workspace, task.plan, dir);
}

/** After the agent, however it ended: its answers are still there, and a reviewer's serious findings are open. */
export function closeStory(
  workspace: Stories,
  { attempt, task, step, stepState }: ActiveAttempt,
  dir: string,
  before: Opening['story'],
): void {
  const story = step.access === 'write' ? maskedStory(workspace, task.plan, dir) : undefined;
  if (!story || !before) return;
  const isReview = stepState.rule.vouches && gateHas(step, 'tracksTasks') && !attempt.byHand;
  rewriteStory(join(dir, story.path), (bytes) => {
    const reopened = isReview
      ? withFindingsReopened(bytes, before.text, (text) => mask(text, workspace.secrets))
      : bytes;
    return withAnswers(reopened, forStoryFile(task.guidance.filter(({ seen }) => seen)));
  });
}

/** Keeps the file with the run, as the attempt has left it. */
export function keepStory(workspace: Stories, { task, dir: attemptDir }: ActiveAttempt, dir: string): void {
  const story = maskedStory(workspace, task.plan, dir);
  if (story) writeWhole(join(attemptDir, ATTEMPT_FILES.story), story.text);
}

/** What a person should know from the story file as it lands. */
export function storyRemarks(workspace: Stories, plan: TaskPlan, dir: string): Remark[] {
  const { decisions, deferrals } = readStoryRecord(maskedStory(workspace, plan, dir)?.text ?? '');
  return [
    ...alteredCriteriaRemarks(workspace, plan, dir),
    ...decisions.map((text): Remark => ({ kind: 'decision', text: clip(text, 500) })),
    ...deferralRemarks(deferrals),
  ];
}

export function alteredCriteriaRemarks(workspace: Stories, plan: TaskPlan, dir: string): Remark[] {
  const planned = readIfPresent(plannedCopy(workspace.run, plan.key))?.toString();
  const story = planned === undefined ? undefined : maskedStory(workspace, plan, dir);
  return (planned && story ? alteredCriteria(planned, story.text) : []).map((criterion) => ({
    kind: 'criteria altered',
    text: `Dropped from the story file, or reworded there: ${criterion}`,
  }));
}

function maskedStory({ tracker, secrets }: Stories, plan: TaskPlan, dir: string): Opening['story'] {
  if (plan.kind !== 'story') return undefined;
  return unlessDamaged(() => {
    const file = tracker?.storyFile(dir, storyKeyOf(plan));
    return file?.exists
      ? { path: file.path, text: mask(readInput(join(dir, file.path), 'story file'), secrets) }
      : undefined;
  });
}
