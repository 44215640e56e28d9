import type { StreamReader } from '../agents/adapter.ts';
import type { Allowance, Usage } from '../core/terms.ts';
import { readRecord } from '../system/read-file.ts';
import { readProgress, replaceFile } from './folder.ts';
import type { Assignment } from './protocol.ts';

/** The run's budget as runners see it, so that attempts side by side keep to it together while the controller is down. */
export interface SharedBudget {
  /** Less what the attempts that have ended used. */
  left: Allowance;
  /** The folders of the attempts that draw on it. */
  shared: string[];
}

export function writeSharedBudget(file: string, budget: SharedBudget): void {
  replaceFile(file, JSON.stringify(budget));
}

/** The function returned says whether the attempt has used up its own allowance, or the shared one. */
export function watchSpending({ dir, launch: { budget } }: Assignment, reader: StreamReader): () => boolean {
  let checked = '';
  return () => {
    if (!budget) return false;
    const { usage } = reader.progress();
    // Only new usage of this attempt is worth a check. The other runners check whenever they use something.
    if (JSON.stringify(usage) === checked) return false;
    checked = JSON.stringify(usage);
    const { left = {}, shared = [] } = readRecord<SharedBudget>(budget.sharedFile) ?? {};
    const others = shared.filter((each) => each !== dir).flatMap((each) => readProgress(each)?.usage ?? []);
    return reaches([usage], budget.own) || reaches([usage, ...others], left);
  };
}

function reaches(usages: Usage[], caps: Allowance): boolean {
  return (['usd', 'tokens'] as const).some(
    (cap) => usages.reduce((sum, usage) => sum + usage[cap], 0) >= (caps[cap] ?? Infinity),
  );
}
