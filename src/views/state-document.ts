import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import type { RunState } from '../core/state.ts';
import { packagePath } from '../installation.ts';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { oneLine } from '../text/plain.ts';
import type { ViewMoment } from './moment.ts';
import { observe } from './moment.ts';
import { viewRun } from './run-view.ts';
import { summarise } from './summary.ts';
import { tally } from './tally.ts';
import { throttle } from './throttle.ts';
import type { OpenWatcher } from './watcher.ts';

const SOONEST_MS = 250;

export const stateDocument: OpenWatcher = ({ run, state, moment }) => {
  const writing = throttle(() => write(run, state, moment()), SOONEST_MS);
  writing.request();
  return {
    event: writing.request,
    close(): void {
      writing.cancel();
      write(run, state, { ...moment(), controlled: false });
    },
  };
};

/** For a process that has written to the journal with no controller up. */
export function refreshStateDocument(run: RunPaths, { state } = readJournal(run.journal)): void {
  write(run, state, observe(run, state, false));
}

function write(run: RunPaths, state: RunState, moment: ViewMoment): void {
  try {
    writeFileAtomic.sync(run.stateDocument, stateDocumentText(state, moment), { fsync: false });
  } catch {
    // The journal is the truth, and reports a full disk itself. Its readable copy must not end a run.
  }
}

export function stateDocumentText(state: RunState, moment: ViewMoment): string {
  const view = viewRun(state, moment);
  const { total, done, parked } = tally(state, view);
  const facts: Record<string, unknown> = {
    run: view.run,
    title: oneLine(view.title),
    state: view.state,
    branch: view.branch ?? null,
    started: new Date(view.startedAt),
    updated: new Date(moment.now),
    total,
    done,
    parked,
    usd: +view.usage.usd.toFixed(4),
    tokens: view.usage.tokens,
  };
  const blocks: Record<string, string | undefined> = {
    summary: summarise(state, view, moment, Number.POSITIVE_INFINITY),
    resume: view.state === 'out of budget' ? view.next : 'storyloop resume',
  };
  // Indented blocks and JSON values: nothing that an agent wrote becomes markup.
  return readFileSync(packagePath('state', 'state.md'), 'utf8').replace(
    /\{\{ (\w+) \}\}/g,
    (_, name) => blocks[name]?.replace(/^(?=.)/gm, '    ') ?? JSON.stringify(facts[name]).replaceAll('<', '\\u003c'),
  );
}
