import { describeConflict, filesInConflict, rivalIn } from '../../attempt/conflicts.ts';
import { outcomeOfChecks } from '../../attempt/endings.ts';
import type { Outcome } from '../../core/events.ts';
import type { RunState, Task } from '../../core/state.ts';
import { bullets, firstOf } from '../../gates/evidence.ts';
import type { LandingResult } from '../../landing/land.ts';
import type { Trial } from '../../landing/trial.ts';

export const MESSAGE_REMEDY = ' Give one that it accepts with `storyloop answer`.';
const MESSAGE_REFUSED = `The commit-msg hook refuses the commit message.${MESSAGE_REMEDY}`;
const NOTHING_LEFT =
  "After merging with other work, none of this story's code is left. If that other work does all that it asks, land it with `retry --from review`; if not, `retry --from dev`.";

/** What a landing that did not go through means for its task. */
export function outcomeOfSetback(
  state: RunState,
  task: Task,
  setback: Exclude<LandingResult, { kind: 'landed' }>,
): Outcome {
  switch (setback.kind) {
    case 'conflict':
      return outcomeOfConflict(state, task, setback.trial);
    case 'no code left':
      return { kind: 'blocked', reason: NOTHING_LEFT };
    case 'tasks open':
      return {
        kind: 'gate failed',
        reason: `The story file has gained an open task since its review: ${firstOf(setback.tasks)}\n${bullets(setback.tasks)}\nDo each and tick it.`,
        unfinished: true,
      };
    case 'checks failed':
      return outcomeOfChecks(setback.checks);
    case 'refused':
      if (setback.by === 'pre-commit')
        return { kind: 'gate failed', reason: `The pre-commit hook refuses the work.\n${setback.output}` };
      if (setback.by === 'git') return { kind: 'blocked', reason: `git cannot commit.\n${setback.output}` };
      return { kind: 'blocked', reason: `${MESSAGE_REFUSED}\n${setback.output}`, wants: 'commit message' };
  }
}

function outcomeOfConflict(state: RunState, task: Task, trial: Trial): Outcome {
  const rival = rivalIn(state, task, filesInConflict(trial));
  const reason = describeConflict(trial, 'work that landed first');
  return rival ? { kind: 'queued', reason, behind: rival.plan.key } : { kind: 'gate failed', reason };
}
