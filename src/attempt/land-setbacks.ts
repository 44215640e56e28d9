import type { Outcome } from '../core/events.ts';
import type { Merge } from '../core/graph.ts';
import { isUnderWay } from '../core/readiness.ts';
import { git } from '../git/git.ts';
import type { Trial } from '../landing/rebase.ts';
import type { Work } from './engine.ts';

const MOST_STORIES_NAMED = 10;

export function conflict({ engine, task }: Work, { conflicts }: Trial): Outcome {
  const { state } = engine.journal;
  // If both were resolved side by side, whichever landed first would put the other in conflict again.
  const ahead = [...state.open].find(
    (other) =>
      other !== task &&
      isUnderWay(state, other) &&
      [...other.steps.values()].some(({ merge }) => merge?.files.some((file) => conflicts.includes(file))),
  );
  const reason = `It conflicts with work that landed first, in ${conflicts.join(', ')}.`;
  return ahead ? { kind: 'queued', reason, behind: ahead.plan.key } : { kind: 'gate failed', reason };
}

/** The work stays on the tip only for an agent to repair. In every other case it goes back to how it was. */
export async function setBack(work: Work, trial: Trial, outcome: Outcome): Promise<Outcome> {
  const repairable = outcome.kind === 'gate failed' && work.progress.rule.repair !== undefined && !work.signal.aborted;
  await (repairable ? trial.keep() : trial.abandon());
  // Tests or hooks that were ended halfway have not failed.
  if (work.signal.aborted && !repairable) return { kind: 'interrupted', reason: 'It was stopped.' };
  if (!repairable || trial.formerBase === work.engine.trunk.landed) return outcome;
  return { ...outcome, merge: await describeMerge(work, trial) };
}

async function describeMerge({ engine }: Work, { formerBase, conflicts }: Trial): Promise<Merge> {
  const { repo } = engine.workspace;
  const range = [`--max-count=${MOST_STORIES_NAMED}`, engine.trunk.landed, `^${formerBase}`];
  const commits = (
    await git(repo.top, ['--literal-pathspecs', 'rev-list', ...range, '--', ...conflicts.slice(0, 100)])
  ).split('\n');
  const tasks = [...engine.journal.state.tasks.values()].filter(({ commit }) => commit && commits.includes(commit));
  return { files: conflicts, tasks: tasks.map(({ plan }) => plan.key) };
}
