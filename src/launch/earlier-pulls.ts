import { existsSync } from 'node:fs';
import type { RunState } from '../core/state.ts';
import { isAncestor } from '../git/git.ts';
import { holdsChange } from '../git/holds-change.ts';
import { listRuns } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import type { Plan } from '../plan/plan.ts';
import { isRunnable } from '../plan/runnable.ts';
import { type Problem, unlessDamaged } from '../problem.ts';
import { refreshPull } from '../pull/refresh.ts';
import { bodyFile } from '../pull/text.ts';
import { someOf } from '../text/lists.ts';
import { shellWord } from '../text/plain.ts';

/**
 * The stories to run that an earlier run's pull request has, and this checkout has yet to get. Only the forge can tell
 * of a merge, since a squash keeps no commit of ours and the branch is often deleted with it.
 */
export async function checkEarlierPulls(projectDir: string, plan: Plan, start: string): Promise<Problem[]> {
  const toRun = new Set(plan.stories.filter(isRunnable).map(({ key }) => key));
  const problems: Problem[] = [];
  for (const run of listRuns(projectDir)
    .filter((each) => existsSync(bodyFile(each)))
    .reverse()) {
    const stored = unlessDamaged(() => readJournal(run.journal).state);
    const keys = stored?.pull.pushed?.tasks.filter((key) => toRun.has(key)) ?? [];
    if (keys.length === 0) continue;
    const { state } = await refreshPull(run);
    const missing = await missingFrom(projectDir, start, state, keys);
    for (const key of missing) toRun.delete(key);
    if (missing.length > 0) problems.push(describe(state, missing));
  }
  return problems;
}

/** A story that the checkout has got, and that is open again, has been reopened on purpose. */
async function missingFrom(cwd: string, start: string, { pull, tasks }: RunState, keys: string[]): Promise<string[]> {
  const { facts } = pull;
  if (!facts || facts.state === 'closed') return [];
  if (facts.merged?.as && (await isAncestor(cwd, facts.merged.as, start))) return [];
  const missing: string[] = [];
  for (const key of keys) {
    const commit = tasks.get(key)?.commit;
    // Git may have pruned the commit of a branch that was deleted.
    if (commit && !(await holdsChange(cwd, start, commit, () => true).catch(() => false))) missing.push(key);
  }
  return missing;
}

function describe({ pull: { facts }, settings, plan }: RunState, keys: string[]): Problem {
  const [is, it] = keys.length === 1 ? ['is', 'it'] : ['are', 'them'];
  const redo = `To build ${it} again here, add --redo.`;
  if (facts?.state === 'merged') {
    return {
      message: `${someOf(keys)} ${is} in pull request #${facts.number}, which is merged into ${facts.base}. Your checkout does not have that yet.`,
      fix: `Get it: git switch ${shellWord(facts.base)} && git pull\n       ${redo}`,
    };
  }
  return {
    message: `${someOf(keys)} ${is} in pull request #${facts?.number}, which is not merged yet: ${facts?.url}`,
    fix: `Go on with it: storyloop pr ${runNumber(plan.id)}\n       Or build on it: git switch ${shellWord(settings.branch ?? '')}\n       ${redo}`,
  };
}
