import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sendRequest, takeRequests } from '../../src/journal/inbox.ts';
import { runPaths } from '../../src/journal/paths.ts';
import { readJournal } from '../../src/journal/read.ts';
import { createJournal, openJournal } from '../../src/journal/write.ts';
import { takeLock } from '../../src/lock.ts';
import { simulate } from '../core/simulation.ts';
import { scratch } from '../system/processes.ts';

function controlledRun() {
  const run = runPaths(scratch(), '1');
  mkdirSync(run.dir, { recursive: true });
  createJournal(run.journal, simulate().state.plan);
  return { run, endController: takeLock(run.writerLock) };
}

test('a request that a controller takes is said to have reached one', async () => {
  const { run, endController } = controlledRun();
  const sent = sendRequest(run, { type: 'paused' });
  const journal = openJournal(readJournal(run.journal));
  takeRequests(run, journal);
  expect(await sent).toBe(true);
  journal.close();
  endController();
});

test('a request that meets a controller on its way out is journaled by its sender', async () => {
  const { run, endController } = controlledRun();
  const sent = sendRequest(run, { type: 'paused' });
  endController();
  expect(await sent).toBe(false);
  expect(readJournal(run.journal).state.halt.kind).toBe('paused');
  expect(readdirSync(run.inbox)).toEqual([]);
});
