import { undelivered } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import { isAncestor } from '../git/git.ts';
import { listRefs, type Repository } from '../git/repository.ts';
import { currentRuns, isQuery, listRuns, type RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { runRefs } from '../landing/refs.ts';
import { type Problem, UserError } from '../problem.ts';
import { someOf } from '../text/lists.ts';

/** An earlier run that is not complete, and so still has refs. */
export interface EarlierRun {
  run: RunPaths;
  state: RunState;
}

export interface EarlierRuns {
  /** Newest first. */
  runs: EarlierRun[];
  refs: Map<string, string>;
}

export async function findEarlierRuns(repo: Repository, projectDir: string): Promise<EarlierRuns> {
  const refs = await listRefs(repo, 'refs/storyloop/');
  const ids = new Set([...refs.keys()].map((ref) => ref.split('/')[2]));
  const runs = listRuns(projectDir)
    .filter(({ id }) => ids.has(id))
    .reverse();
  return { refs, runs: runs.map((run) => ({ run, state: readJournal(run.journal).state })) };
}

/** Agents of a run whose controller died may still be at work, in worktrees that a new run would take. */
export function checkNoneInFlight({ runs }: EarlierRuns): void {
  const cutOff = runs.find(({ state }) => state.running.size > 0);
  if (!cutOff) return;
  throw new UserError({
    message: `Run ${cutOff.run.id} was cut off in the middle of its work.`,
    fix: 'Go on with it: `storyloop resume`. Or close it with `storyloop stop`, and a new run will take over its work.',
  });
}

/** The latest run with landed work that is owed to this branch, or else to the selected stories. */
export function owingRun({ runs, refs }: EarlierRuns, isOwed: (state: RunState) => boolean): EarlierRun | undefined {
  return runs.find(
    ({ run, state }) => refs.has(runRefs(run.id).landed) && undelivered(state).length > 0 && isOwed(state),
  );
}

/**
 * An undo is planned from the user's branch, and so is the work that follows it. Neither would fit landings that the
 * branch does not show yet. So an undo waits for all of those, and other work waits for those that are undos.
 */
export function checkDeliveredAroundUndo(earlier: EarlierRuns, branch: string | undefined, isUndo: boolean): Problem[] {
  const inTheWay = (state: RunState): string[] =>
    undelivered(state).flatMap(({ plan }) => (isUndo || plan.change?.kind === 'undo' ? plan.key : []));
  const owing = owingRun(earlier, (state) => state.settings.branch === branch && inTheWay(state).length > 0);
  // A run that can no longer be resumed has its work delivered by the next one.
  if (!owing || !currentRuns(owing.run.projectDir).some(({ id }) => id === owing.run.id)) return [];
  const number = runNumber(owing.run.id);
  const message = `Run ${number} has landed ${someOf(inTheWay(owing.state))}, which must reach your branch first.`;
  return [{ message, fix: `storyloop resume --run ${number}` }];
}

/** Landed work of a run whose folder is gone, so that no journal says which stories it holds. */
export async function checkOrphans(repo: Repository, { runs, refs }: EarlierRuns): Promise<Problem[]> {
  const ids = new Set([...refs.keys()].map((ref) => ref.split('/')[2] ?? ''));
  const problems: Problem[] = [];
  for (const id of [...ids].filter((each) => !isQuery(each) && !runs.some(({ run }) => run.id === each))) {
    const { landed, delivered } = runRefs(id);
    const tip = refs.get(landed);
    if (!tip || tip === refs.get(delivered) || (await isAncestor(repo.top, tip, 'HEAD'))) continue;
    problems.push({
      message: `Run ${id} landed work that was never delivered, and its folder is not in this project. A new run might do that work again.`,
      fix: `Take it: git merge ${landed}. Or drop it: git update-ref -d ${landed}`,
    });
  }
  return problems;
}
