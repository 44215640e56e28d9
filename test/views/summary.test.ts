import matter from 'gray-matter';
import { expect, test } from 'vitest';
import { viewRun } from '../../src/views/run-view.ts';
import { stateDocumentText } from '../../src/views/state-document.ts';
import { summaryText } from '../../src/views/summary.ts';
import { tally } from '../../src/views/tally.ts';
import { ACTS_ON_TERMINAL, hostileRun, makeRun, stories, story, troubledRun } from './runs.ts';

const summary = (run) => `${summaryText(run.state, run.moment())}\n`;
const document = (run) => stateDocumentText(run.state, run.moment());

test('the summary of a run with something of every kind', async () => {
  await expect(summary(troubledRun())).toMatchFileSnapshot('fixtures/summary-troubled.txt');
});

test('an agent that reports no cost gets no zeros', async () => {
  const run = makeRun(stories(2), { costs: false });
  for (const key of run.state.tasks.keys()) run.land(key);
  run.emit({ type: 'controller-ended' });
  expect(summary(run)).not.toMatch(/\$|tok/);
  await expect(summary(run)).toMatchFileSnapshot('fixtures/summary-done.txt');
});

test('the summary of 500 stories is short, and the state document has them all', () => {
  const run = makeRun(stories(500));
  for (const [at, key] of [...run.state.tasks.keys()].entries()) {
    if (at < 300) run.land(key, { remarks: [{ kind: 'deferred finding', text: 'Minor' }] });
    else if (at < 400) run.ask(key, 'Why?');
  }
  expect(summary(run).split('\n').length).toBeLessThan(80);
  expect(summary(run)).toContain('.storyloop/runs/1-test/state.md');
  const whole = document(run);
  for (const key of run.state.tasks.keys()) expect(whole).toContain(` ${key}`);
});

test('the state document ends with the command that resumes', async () => {
  const run = makeRun(stories(2), { budget: { usd: 1 } });
  run.land('1-1-story');
  run.emit({ type: 'controller-ended' });
  expect(matter(document(run)).data).toMatchObject({ run: '1-test', state: 'out of budget', done: 1, usd: 1.5 });
  expect(document(run)).toMatch(/storyloop resume --budget 3usd\n$/);
  await expect(document(run)).toMatchFileSnapshot('fixtures/state.md');
});

test('hostile text stays text in the summary and the state document', () => {
  const run = hostileRun();
  expect(summary(run)).toContain('$(touch pwned)');
  expect(summary(run) + document(run)).not.toMatch(ACTS_ON_TERMINAL);
  expect(matter(document(run)).data.title).toContain('<script>');
  const outsideCode = document(run).replace(/^ {4}.*$/gm, '');
  expect(outsideCode).not.toMatch(/<script|# Heading/);
});

test.each([
  ['independent stories share the jobs', () => [], 20],
  ['a chain takes its length', (at) => [`s${at - 1}`], 80],
  ['stories behind a parked one do not count', (at) => (at > 1 ? ['parked'] : []), 10],
])('time left: %s', (_, needsOf, minutes) => {
  const rest = Array.from({ length: 8 }, (_, at) => story(`s${at + 1}`, { needs: needsOf(at + 1) }));
  const run = makeRun([story('s0'), story('parked'), ...rest]);
  const left = () => tally(run.state, viewRun(run.state, run.moment())).leftMs;
  expect(left()).toBeUndefined();
  run.land('s0');
  run.ask('parked', 'Why?');
  expect(left()).toBe(minutes * 60_000);
});
