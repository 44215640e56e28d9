import type { Event } from '../core/events.ts';
import { taskOf } from '../core/state.ts';
import { listRuns, type RunPaths } from '../journal/paths.ts';
import { type Reading, readJournal } from '../journal/read.ts';
import { runNumber } from '../journal/run-number.ts';
import { openJournal } from '../journal/write.ts';
import { takeLock } from '../lock.ts';
import { unlessDamaged } from '../problem.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import type { Source, Watcher } from '../views/watcher.ts';

/** The id that each commit has on the branch, by the id under which it was taken over. A replay makes the two differ. */
type Arrivals = Map<string, string>;

/** A new run takes over the commits that an earlier one could not deliver. This tells that run once they have arrived. */
export function earlierDeliveries({ run, state }: Source): Watcher {
  return {
    event(event): void {
      if (event.type !== 'delivered') return;
      const arrivals: Arrivals = new Map();
      for (const { plan, commit } of event.tasks.map((key) => taskOf(state, key)))
        if (plan.commit && commit) arrivals.set(plan.commit, commit);
      if (arrivals.size > 0) tellEarlierRuns(run, arrivals, state.settings.branch);
    },
  };
}

function tellEarlierRuns({ id, projectDir }: RunPaths, arrivals: Arrivals, branch: string | undefined): void {
  const newestFirst = listRuns(projectDir)
    .filter((run) => runNumber(run.id) < runNumber(id))
    .reverse();
  for (const run of newestFirst) {
    if (arrivals.size === 0) return;
    const reading = unlessDamaged(() => readJournal(run.journal));
    const tasks: string[] = [];
    const commits: Record<string, string> = {};
    for (const { plan, commit = '', delivered } of reading?.state.tasks.values() ?? []) {
      const arrived = arrivals.get(commit);
      if (!arrived) continue;
      arrivals.delete(commit);
      // That run may have taken it over in its turn.
      if (plan.commit) arrivals.set(plan.commit, arrived);
      if (!delivered) tasks.push(plan.key);
      if (arrived !== commit) commits[commit] = arrived;
    }
    if (reading && tasks.length > 0 && reading.state.settings.branch === branch)
      append(run, reading, { type: 'replayed', commits }, { type: 'delivered', tasks });
  }
}

function append(run: RunPaths, reading: Reading, ...events: Event[]): void {
  const release = takeLock(run.writerLock);
  if (!release) return;
  const journal = openJournal(reading);
  try {
    journal.append(...events);
  } finally {
    journal.close();
    release();
  }
  refreshStateDocument(run);
}
