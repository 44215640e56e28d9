import { plansStory } from '../../loop/loop.ts';
import type { Variables } from '../../loop/variables.ts';
import { hasBegun } from '../../runner/folder.ts';
import type { Leased } from '../../worktree/worktree.ts';
import type { ActiveAttempt } from '../active.ts';
import type { RunFacts } from '../engine.ts';
import { briefFor } from '../prompt/prompt.ts';
import { keepEpicContext, receiveEpicContext } from './epic-context.ts';
import { buildSkillOf, overrideSkill, restoreSkill } from './overrides.ts';

/** Runs an agent. If it is to follow `bmad-build-auto`, the worktree is set up for that skill meanwhile. */
export async function withBuildSkill<Exit>(
  facts: RunFacts,
  active: ActiveAttempt,
  { worktree, variables }: { worktree: Leased; variables(): Variables },
  run: () => Promise<Exit>,
): Promise<Exit> {
  const { loop, config } = facts.definition;
  const { step, task, dir } = active;
  const skill = step.kind === 'agent' && step.access === 'write' ? buildSkillOf(loop, step) : undefined;
  if (!skill) return run();
  if (!hasBegun(dir)) {
    // With our review skipped, the skill's is the only one.
    const lean = config.lean && [...task.steps.values()].some(({ rule }) => rule.vouches);
    if (plansStory(step)) await receiveEpicContext(facts, active, worktree.projectDir);
    else overrideSkill(worktree, skill, { brief: briefFor(facts, active, variables()), lean });
  }
  try {
    return await run();
  } finally {
    restoreSkill(worktree, skill);
    keepEpicContext(facts, active, worktree.projectDir);
  }
}
