import writeFileAtomic from 'write-file-atomic';
import type { RunPaths } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { observe } from './run-view.ts';
import { summaryText } from './summary.ts';
import type { OpenWatcher } from './watcher.ts';

export const stateDocument: OpenWatcher = ({ run }) => ({ close: () => refreshStateDocument(run) });

/** For a process that has written to the journal with no controller up. */
export function refreshStateDocument(run: RunPaths): void {
  const { state } = readJournal(run.journal);
  writeFileAtomic.sync(run.stateDocument, summaryText(state, observe(run, state, false)));
}
