import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { lockRun } from '../../src/controller/locks.ts';
import { FORMAT } from '../../src/journal/format.ts';
import { checkControllerKnows } from '../../src/journal/older-controller.ts';
import { runPaths } from '../../src/journal/paths.ts';
import { takeLock } from '../../src/lock.ts';
import { scratch } from '../system/processes.ts';

const task = '1-1-a';
const KNOWN = [
  { type: 'paused' },
  { type: 'stopped' },
  { type: 'resumed', settings: { jobs: 2, flagRoutes: [], budget: { usd: 5 } }, edited: undefined },
  { type: 'retried', task, step: undefined, from: 'dev' },
  { type: 'answered', task, text: 'Yes' },
  { type: 'approved', task },
];
const LATER = [
  { type: 'story-added', plan: { key: task } },
  { type: 'retried', task, fresh: true },
  { type: 'skipped', task, step: 'review', reason: 'You skipped it.' },
  { type: 'approved', task, toolCall: 1 },
  { type: 'rejected', task, step: 'dev', text: '' },
  { type: 'resumed', settings: { budget: { weekly: 80 } } },
  { type: 'resumed', settings: { pr: {} } },
];

function emptyRun() {
  const run = runPaths(scratch(), '1');
  mkdirSync(run.dir, { recursive: true });
  return run;
}

test('a controller of format 1 is asked only what it knows', () => {
  const run = emptyRun();
  onTestFinished(takeLock(run.writerLock));
  for (const request of KNOWN) checkControllerKnows(run, 1, request);
  for (const request of LATER) expect(() => checkControllerKnows(run, 1, request)).toThrow('an older storyloop');
  for (const request of LATER) checkControllerKnows(run, FORMAT, request);
});

test('a run of format 1 takes any request with no controller or with ours, but not once an older one is back', async () => {
  const run = emptyRun();
  for (const request of LATER) checkControllerKnows(run, 1, request);
  const unlock = await lockRun(run);
  for (const request of LATER) checkControllerKnows(run, 1, request);
  unlock();
  onTestFinished(takeLock(run.writerLock));
  expect(() => checkControllerKnows(run, 1, LATER[0])).toThrow('an older storyloop');
});
