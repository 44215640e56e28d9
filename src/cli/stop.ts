import { setTimeout as sleep } from 'node:timers/promises';
import { isComplete } from '../core/standing.ts';
import { openRepository } from '../git/repository.ts';
import { sendRequest } from '../journal/inbox.ts';
import { findRun } from '../journal/paths.ts';
import { readJournal } from '../journal/read.ts';
import { isLocked } from '../lock.ts';
import { reportEnd, takeControl } from './control-run.ts';
import type { Output } from './output.ts';
import { controlExistingRun } from './resume.ts';

export default async function stop(options: Output): Promise<void> {
  const run = findRun(process.cwd());
  if (!isComplete(readJournal(run.journal).state)) await sendRequest(run, { type: 'stopped' });
  while (isLocked(run.writerLock)) await sleep(25);
  let { state } = readJournal(run.journal);
  // With no controller, agents may still be at work. One is started just to end them and to keep what they did.
  if (!state.controllerEnded) {
    const repo = await openRepository(run.projectDir);
    await takeControl(repo);
    state = await controlExistingRun(repo, run, { request: { type: 'stopped' } }, options);
  }
  reportEnd(run, state, options);
}
