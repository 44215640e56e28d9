import { expect, test } from 'vitest';
import { failureFor, forPrompt } from '../../src/attempt/prompt/guidance.ts';
import { carryOver } from '../../src/core/carry-over.ts';
import { unreadGuidance } from '../../src/core/guidance.ts';
import { standingOf } from '../../src/core/standing.ts';
import { rule, STORY_FLOW, simulate, TRIAGE } from './simulation.ts';

const taskIn = (run) => run.state.tasks.get('a');
const told = (run) => taskIn(run).guidance.map(forPrompt);
const blocked = (reason, more) => ({ kind: 'blocked', reason, ...more });
const answer = (run, text) => run.emit({ type: 'answered', task: 'a', text });
const steps = (run, count) => Array.from({ length: count }, () => run.step().step);

function nextRun(run, flow) {
  const carried = JSON.parse(JSON.stringify(carryOver(taskIn(run), flow)));
  return simulate({ flow, tasks: [{ ...taskIn(run).plan, ...carried }] });
}

test('each of two parked steps gets its own answer, which keeps its question in a new run', () => {
  const flow = ['x', 'y'].map((id) => rule(id, { access: 'read' }));
  const run = simulate({ flow });
  for (const attempt of run.start()) run.end(attempt, blocked(`Which ${attempt.step}?`));
  answer(run, 'A');
  expect(run.step().step).toBe('x');
  expect(standingOf(run.state, taskIn(run), run.moment())).toMatchObject({ state: 'parked', reason: 'Which y?' });
  answer(run, 'B');
  expect(told(nextRun(run, flow))).toEqual(['Asked: Which x?\n  Answered: A', 'Asked: Which y?\n  Answered: B']);
});

test("an answer to triage goes with triage's question, and not with the evidence", () => {
  const run = simulate({ flow: [rule('dev', { attempts: 1 }), TRIAGE] });
  run.step({ kind: 'gate failed', reason: '500 lines' });
  run.step({ kind: 'passed', output: { action: 'park', question: 'Which port?' } });
  answer(run, '80');
  expect(told(run)).toEqual(['Asked: Which port?\n  Answered: 80']);
});

test('a commit message lasts, through a repair and into a new run, and is no guidance', () => {
  const run = simulate();
  steps(run, 2);
  run.step(blocked('Refused', { wants: 'commit message' }));
  answer(run, 'ABC-1 kites');
  run.step({ kind: 'gate failed', reason: 'lint' });
  expect(taskIn(nextRun(run, STORY_FLOW))).toMatchObject({ commitMessage: 'ABC-1 kites', guidance: [] });
});

test('guidance is unread until an agent starts', () => {
  const run = simulate();
  answer(run, 'Early');
  run.step();
  const [review] = run.start();
  answer(run, 'Late');
  run.end(review);
  run.step();
  expect(unreadGuidance(taskIn(run))).toEqual(['Late']);
});

const [DEV, REVIEW, FIX] = STORY_FLOW;
const asking = (after) => rule('ok', { kind: 'ask', needs: [after] });
const RETRY = { type: 'retried', task: 'a' };
const ANSWER = { type: 'answered', task: 'a', text: 'Sort it' };

test.each([
  ['Wrong order', RETRY, [DEV, REVIEW, FIX, asking('review')], ['fix', 'review']],
  ['Wrong order', ANSWER, [DEV, REVIEW, FIX, asking('review')], ['fix', 'review']],
  ['Wrong order', 'a new run', [DEV, REVIEW, FIX, asking('review')], ['fix', 'review']],
  ['', ANSWER, [DEV, REVIEW, FIX, asking('review')], ['fix', 'review']],
  ['', RETRY, [DEV, REVIEW, FIX, asking('review')], []],
  ['Wrong order', RETRY, [DEV, { ...REVIEW, repair: undefined }, asking('review')], ['dev', 'review']],
  ['Too big', RETRY, [rule('create'), asking('create')], ['create']],
  ['Too big', 'a new run', [rule('create'), asking('create')], ['create']],
])('rejected with %j, then %j: the work is mended before it is asked again (%#)', (text, then, flow, expected) => {
  let run = simulate({ flow });
  while (run.decide().prepare.length === 0) run.step();
  run.emit({ type: 'approval-asked', task: 'a', step: 'ok', question: 'Well?' });
  run.emit({ type: 'rejected', task: 'a', text });
  expect(run.decide().over).toBe(true);
  if (then === 'a new run') run = nextRun(run, flow);
  else run.emit(then);
  expect(steps(run, expected.length)).toEqual(expected);
  expect(run.decide().prepare).toEqual([{ task: 'a', step: 'ok', action: 'ask' }]);
});

test("the repair and the next reviewer each read their own evidence, and a reviewer's own fault needs no repair", () => {
  const run = simulate();
  const reads = (id) => failureFor(taskIn(run), taskIn(run).steps.get(id));
  run.step();
  run.step({ kind: 'gate failed', reason: 'Set it to done', forRepair: 'Mend it', afterRepair: '' });
  expect(reads('fix')).toBe('Mend it');
  expect(run.step().step).toBe('fix');
  expect(reads('review')).toBe('');
  run.step({ kind: 'gate failed', reason: 'No verdicts', forRepair: '' });
  expect(reads('review')).toBe('No verdicts');
  expect(run.step().step).toBe('review');
});

test('a landing that finds the story unfinished has it fixed and reviewed, even if no code changes', () => {
  const run = simulate();
  steps(run, 2);
  run.step({ kind: 'gate failed', reason: 'A task is open', unfinished: true });
  expect(steps(run, 3)).toEqual(['fix', 'review', 'land']);
});

test('an answer to a step that has used its attempts goes with what failed', () => {
  const run = simulate({ needs: { a: [] } });
  const reason = 'A finding is open: it leaks\nTick it.\n\nA criterion is unmet: it exits 2';
  while (!run.decide().over) run.step({ kind: 'gate failed', reason });
  answer(run, 'That is fine');
  expect(run.state.tasks.get('a').guidance).toMatchObject([
    { text: 'That is fine', question: expect.stringMatching(/it leaks A criterion is unmet: it exits 2$/) },
  ]);
});
