import { storyKeyOf } from '../core/changes.ts';
import type { TaskPlan } from '../core/run-plan.ts';
import type { Attempt } from '../core/state.ts';
import type { Json } from '../core/terms.ts';
import type { StepContext } from '../gates/check.ts';
import { gateResets, noteGate } from '../gates/gate.ts';
import { boardKeyOf } from '../journal/definition.ts';
import type { Opening } from '../journal/opening.ts';
import { readOpening, writeOpening } from '../journal/opening.ts';
import type { RunPaths } from '../journal/paths.ts';
import { attemptDir } from '../journal/paths.ts';
import { render } from '../loop/render.ts';
import type { Variables } from '../loop/variables.ts';
import { mask } from '../secrets/secrets.ts';
import { keepArtifacts } from '../worktree/ignored-artifacts.ts';
import { snapshot } from '../worktree/snapshot.ts';
import type { Leased } from '../worktree/worktree.ts';
import type { ActiveAttempt } from './active.ts';
import type { RunFacts } from './engine.ts';
import { applyStatusEdits } from './status-edits.ts';
import { openStory } from './story-file.ts';

/** The opening of another attempt at the same step of the same task. */
export function openingOf(run: RunPaths, attempt: Attempt, id: number | undefined): Opening | undefined {
  return id === undefined ? undefined : readOpening(attemptDir(run, { ...attempt, id }));
}

/** Resets the statuses that the gate asks for, and notes how the worktree stands before the agent starts. */
export async function open(
  facts: RunFacts,
  active: ActiveAttempt,
  worktree: Leased,
  context: StepContext,
): Promise<Opening> {
  const { workspace } = facts;
  const { attempt, step, dir, tmp } = active;
  // An attempt that was cut off and the one that goes on with it are judged as one; so are a session and its takeover.
  const goesOn = attempt.resume !== undefined || attempt.judges !== undefined || !attempt.fresh;
  const inherited = openingOf(
    workspace.run,
    attempt,
    attempt.byHand ? attempt.previous : goesOn ? attempt.continues : undefined,
  );
  const fresh = attempt.fresh && !attempt.byHand;
  // A session that is resumed with an answer keeps the statuses that it has set, except that `blocked` must be cleared.
  const wasBlocked =
    !attempt.byHand && facts.state.attempts.get(attempt.previous ?? 0)?.end?.outcome.kind === 'blocked';
  if (!inherited || wasBlocked)
    applyStatusEdits(workspace.tracker, context.dir, gateResets(step.gate, context, fresh && !inherited));
  const story = openStory(workspace, active, context.dir);
  // Ignored documents have no tree, so it is their kept copies that show what this attempt does to them.
  if (step.access === 'write') await keepArtifacts(workspace, worktree);
  const { tree } = await worktree.queue(() => snapshot(workspace, worktree));
  const notes = inherited?.notes ?? noteGate(step.gate, context, { earlier: lastNotes(facts, attempt), fresh });
  const opening: Opening = {
    tmp,
    before: (attempt.byHand && inherited?.before) || tree,
    base: worktree.record.lease.base,
    notes,
    story,
  };
  writeOpening(dir, opening);
  return opening;
}

/** The gate's notes from the latest attempt that has any. An attempt may have ended before it noted anything. */
function lastNotes({ state, workspace, definition }: RunFacts, attempt: Attempt): Json[] | undefined {
  for (let id = attempt.previous; id !== undefined; id = state.attempts.get(id)?.previous) {
    const notes = openingOf(workspace.run, attempt, id)?.notes;
    if (notes) return notes;
  }
  return definition.notes[attempt.task]?.[attempt.step];
}

export function stepContext(
  { definition, workspace }: Omit<RunFacts, 'state'>,
  plan: TaskPlan,
  dir: string,
  variables: () => Variables,
): StepContext {
  return {
    dir,
    tracker: workspace.tracker,
    story: plan.kind === 'story' ? storyKeyOf(plan) : undefined,
    boardKey: boardKeyOf(definition, plan),
    render: (template) => render(template, variables()),
    mask: (text) => mask(text, workspace.secrets),
  };
}
