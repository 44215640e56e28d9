import { findRun } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { isLocked } from '../lock.ts';
import { observe, viewRun } from '../views/run-view.ts';
import { summaryText } from '../views/summary.ts';
import { print, printJson } from './report.ts';

export default function status(id: string | undefined, { json }: { json?: boolean }): void {
  const run = findRun(process.cwd(), id);
  const controlled = isLocked(run.writerLock);
  const { state } = readJournal(run.journal);
  const moment = observe(run, state, controlled);
  if (json) printJson(viewRun(state, moment));
  else print(summaryText(state, moment));
}
