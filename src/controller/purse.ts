import type { Engine } from '../attempt/engine.ts';
import { type Purse, writePurse } from '../attempt/runner/purse.ts';
import { runBudgetLeft } from '../core/budget.ts';
import { attemptDir } from '../journal/paths.ts';

/** The function returned tells the runners what is left of the run's caps, if it has any. */
export function keepPurse({ journal: { state }, workspace: { run } }: Engine): () => void {
  let told = '';
  return () => {
    const left = runBudgetLeft(state);
    if (left.usd === undefined && left.tokens === undefined) return;
    const purse: Purse = { left, shared: [...state.running].map((attempt) => attemptDir(run, attempt)) };
    if (JSON.stringify(purse) !== told) writePurse(run.purse, purse);
    told = JSON.stringify(purse);
  };
}
