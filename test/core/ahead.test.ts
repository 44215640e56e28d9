import { expect, test } from 'vitest';
import { carryOver } from '../../src/core/carry-over.ts';
import { standingOf } from '../../src/core/standing.ts';
import { FULL_FLOW, rule, simulate } from './simulation.ts';

const standing = (run, key) => standingOf(run.state, run.state.tasks.get(key), run.moment());
const stepOf = (run, key, id) => run.state.tasks.get(key).steps.get(id);
const labels = (attempts) => attempts.map(({ task, step }) => `${task} ${step}`);
const session = { id: 's1', totals: null };
const checksFail = { kind: 'sent back', by: 'checks', reason: 'The tests fail.' };
const moved = (run, { task, on = [] }) => run.emit({ type: 'base-moved', task, base: { commit: '', tip: '', on } });

/** `b` needs `a`, whose review has begun and whose checks still run. */
function inReview(more = {}) {
  const run = simulate({ needs: { a: [], b: ['a'] }, ahead: true, flow: FULL_FLOW, ...more });
  run.step();
  run.step({ kind: 'passed', unchecked: true }, { session });
  const [review] = run.start();
  run.emit({ type: 'work-offered', attempt: review.id, snapshot: 'a1' });
  return { run, review, passChecks: () => run.emit({ type: 'work-checked', attempt: review.id }) };
}

/** And `b` has passed dev on it. */
function builtAhead() {
  const { run, review, passChecks } = inReview();
  passChecks();
  const [create] = run.start();
  moved(run, create);
  run.end(create);
  run.step({ kind: 'passed', unchecked: true });
  return { run, review };
}

test('a story is planned while the checks of its need run, and gets code only once they have passed', () => {
  const { run, passChecks } = inReview();
  expect(run.step()).toMatchObject({ task: 'b', step: 'create', on: [{ task: 'a', snapshot: 'a1', unchecked: true }] });
  expect(run.start()).toEqual([]);
  passChecks();
  expect(run.start()).toMatchObject([{ task: 'b', step: 'dev', moves: true, on: [{ task: 'a', snapshot: 'a1' }] }]);
});

test.each([
  ['with one job', { jobs: 1 }],
  ['when it is turned off', { ahead: false }],
  ['before an approval', { flow: [...FULL_FLOW, rule('go', { kind: 'ask', needs: ['review'] })] }],
  ['near the budget', { budget: { usd: 10 } }, { usage: { usd: 8, tokens: 0 } }],
  ['near the end of the week', {}, { usage: { usd: 0, tokens: 0 }, weekly: { percent: 91 } }],
  ['near the weekly budget', { budget: { weekly: 50 } }, { usage: { usd: 0, tokens: 0 }, weekly: { percent: 41 } }],
])('nothing is built ahead %s', (_, settings, live = undefined) => {
  const { run, review, passChecks } = inReview(settings);
  passChecks();
  if (live) run.live.set(review.id, live);
  expect(run.start()).toEqual([]);
  expect(standing(run, 'b')).toMatchObject({ cause: 'needs', needs: ['a'] });
});

test('checks that fail beside the review are an attempt of dev, whose session gets the evidence', () => {
  const { run, review } = inReview();
  run.end(review, checksFail, { session });
  expect(stepOf(run, 'a', 'dev')).toMatchObject({ used: 1, failure: 'The tests fail.' });
  expect(run.step({ kind: 'passed', unchecked: true })).toMatchObject({
    step: 'dev',
    number: 2,
    resume: session,
    fresh: false,
    moves: undefined,
  });
  expect(run.step(checksFail)).toMatchObject({ step: 'review', number: 1, resume: undefined, continues: undefined });
  run.step({ kind: 'passed', unchecked: true });
  run.step(checksFail);
  expect(standing(run, 'a')).toMatchObject({ state: 'parked', step: 'dev' });
});

test('after a fix, checks that fail go back to the fix', () => {
  const { run, review, passChecks } = inReview({ ahead: false });
  passChecks();
  run.end(review, { kind: 'gate failed', reason: 'A finding.' });
  run.step({ kind: 'passed', unchecked: true });
  run.step(checksFail);
  expect(labels([run.step(), run.step(), run.step()])).toEqual(['a fix', 'a review', 'a land']);
});

test('a review that only waits for the checks gives up its job', () => {
  const run = simulate({ needs: { a: [], b: [], c: [] }, jobs: 2 });
  const [first] = run.start();
  run.emit({ type: 'job-freed', attempt: first.id });
  expect(labels(run.start())).toEqual(['c dev']);
});

test('a conflict before the review is resolved first, and what a move breaks uses no attempts', () => {
  const { run } = builtAhead();
  run.step({ kind: 'sent back', by: 'conflict', reason: 'It conflicts.', merge: { files: ['f'], tasks: ['a'] } });
  expect(run.step({ kind: 'passed', unchecked: true }).step).toBe('resolve');
  const [again] = run.start();
  moved(run, again);
  run.end(again, checksFail);
  expect(run.step().step).toBe('resolve');
  expect([...run.state.tasks.get('b').steps.values()].map(({ used }) => used)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(run.step()).toMatchObject({ step: 'review', number: 1 });
  expect(run.start()).toEqual([]);
  expect(standing(run, 'b')).toMatchObject({ step: 'land', cause: 'needs' });
});

test('a story waits while its need is parked or starts over, and goes on afterwards', () => {
  const { run, review } = builtAhead();
  run.end(review, { kind: 'blocked', reason: 'Which one?' });
  expect(run.decide().over).toBe(true);
  run.emit({ type: 'retried', task: 'a', from: 'dev' });
  expect(labels([run.step(), run.step(), run.step(), run.step()])).toEqual(['a dev', 'a review', 'a land', 'b review']);
});

test('a story on a need that is skipped is held until a retry, and then developed again without it', () => {
  const { run, review } = builtAhead();
  run.emit({ type: 'skipped', task: 'a', reason: 'No.' });
  run.end(review);
  expect([run.decide().over, standing(run, 'b')]).toMatchObject([true, { state: 'parked', stories: ['a'] }]);
  run.emit({ type: 'retried', task: 'b' });
  expect(run.start()).toMatchObject([{ step: 'dev', catchUp: true, sheds: ['a'], on: undefined }]);
});

test('a story on a need that is thrown away is developed and reviewed again, with none of the old code', () => {
  const { run, review } = builtAhead();
  run.step();
  run.end(review, { kind: 'blocked', reason: 'Which one?' });
  run.emit({ type: 'retried', task: 'a', fresh: true });
  run.emit({ type: 'work-discarded', task: 'a' });
  const { passed, base } = carryOver(run.state.tasks.get('b'), FULL_FLOW);
  expect([Object.keys(passed), base.on]).toMatchObject([['create'], [{ task: 'a', discarded: true }]]);

  expect(labels([run.step(), run.step(), run.step(), run.step()])).toEqual(['a create', 'a dev', 'a review', 'a land']);
  const [dev] = run.start();
  expect(dev).toMatchObject({ task: 'b', step: 'dev', catchUp: true, sheds: ['a'] });
  moved(run, dev);
  run.end(dev);
  expect(run.step()).toMatchObject({ step: 'review', sheds: undefined });
});

test('a story on two needs that are thrown away is developed again, and not planned again', () => {
  const run = simulate({ needs: { a: [], b: [], c: ['a', 'b'] }, ahead: true, flow: FULL_FLOW });
  for (const attempt of run.start()) run.end(attempt);
  for (const attempt of run.start()) run.end(attempt, { kind: 'passed', unchecked: true });
  for (const { id, task } of run.start()) {
    run.emit({ type: 'work-offered', attempt: id, snapshot: task });
    run.emit({ type: 'work-checked', attempt: id });
  }
  const [create] = run.start();
  moved(run, create);
  run.end(create);
  expect(run.step()).toMatchObject({ task: 'c', step: 'dev' });

  for (const task of ['a', 'b']) run.emit({ type: 'retried', task, fresh: true });

  expect(['create', 'dev'].map((id) => stepOf(run, 'c', id).status)).toEqual(['passed', 'pending']);
});

test('a later run holds work that is built on a story which it does not have', () => {
  const carried = carryOver(builtAhead().run.state.tasks.get('b'), FULL_FLOW);
  const tasks = [{ key: 'b', kind: 'story', flow: 'story', needs: [], ...carried }];
  const alone = simulate({ flow: FULL_FLOW, tasks });
  expect(standing(alone, 'b')).toMatchObject({ cause: 'lost base', stories: ['a'] });
  const both = simulate({ flow: FULL_FLOW, tasks: [...tasks, { key: 'a', kind: 'story', flow: 'story', needs: [] }] });
  expect(standing(both, 'b')).toMatchObject({ cause: 'needs', needs: ['a'] });
});
