import { isDeepStrictEqual } from 'node:util';
import { isPullOpen } from '../core/pull-request.ts';
import { isWorkDone } from '../core/standing.ts';
import type { RunState } from '../core/state.ts';
import { unwrap } from '../forge/result.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { openJournal } from '../journal/write.ts';
import { isLocked, takeLock } from '../lock.ts';
import { refreshStateDocument } from '../views/state-document.ts';
import { afterEnd, factsOf, noteFacts } from './facts.ts';
import { openRemote } from './remote.ts';

/** A person is waiting for the answer. */
const DEADLINE_MS = 5000;

/**
 * Asks whether the pull request of a run that no controller holds has been merged or closed, and journals that.
 * `failure` says why the forge could not be asked.
 */
export async function refreshPull(run: RunPaths): Promise<{ state: RunState; failure?: string }> {
  const reading = readJournal(run.journal);
  const { state } = reading;
  const { facts } = state.pull;
  if (!facts || facts.state === 'merged' || isLocked(run.writerLock)) return { state };
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const options = { secrets: [], roots: [], signal };
  const pull = await openRemote(run.projectDir, state.settings.pr?.remote, options)
    .then(({ forge }) => forge && unwrap(forge.readPull(facts.number)))
    .catch((error: Error) => (signal.aborted ? 'It did not answer in time.' : error.message));
  if (typeof pull !== 'object') return { state, failure: pull };

  const unlock = isDeepStrictEqual(factsOf(pull), facts) ? undefined : takeLock(run.writerLock);
  if (!unlock) return { state };
  const journal = openJournal(reading);
  try {
    noteFacts(journal, pull);
    const next = isPullOpen(state) ? undefined : await afterEnd(journal, run.projectDir);
    if (next?.kind === 'blocked') journal.append({ type: 'pull-blocked', ...next.obstacle });
    else if (next && isWorkDone(state)) journal.append({ type: 'pull-settled' });
    else if (next || facts.state === 'closed') journal.append({ type: 'pull-unblocked' });
    refreshStateDocument(run, reading);
  } finally {
    journal.close();
    unlock();
  }
  return { state };
}
