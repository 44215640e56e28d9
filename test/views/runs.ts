import { apply, beginState } from '../../src/core/fold.ts';

export const HOSTILE =
  '<script>alert(1)</script> $(touch pwned) `touch pwned` #(touch pwned) #{pane_id} <!channel> @everyone ``` \u001b[2J\u001b]0;owned\u0007\u009b31m\u202e end';
/** Any control character but a line break, and what reverses text. */
export const ACTS_ON_TERMINAL = /[^\P{Cc}\n]|\u202e/u;
export const FINDING = `The status of 1-1 is "in-progress", not "done".\nFinish it.\n\nA task or finding is still open in 1-1.md: [Review][Patch] An empty cart crashes\n- line 9`;

const MINUTE = 60_000;
const START = Date.UTC(2025, 0, 7, 9);
const rule = (id, needs, more = {}) => ({
  id,
  kind: 'agent',
  role: 'main',
  needs,
  attempts: 2,
  access: 'write',
  retry: 'resume',
  ...more,
});
const FLOWS = {
  story: [
    rule('dev', []),
    rule('review', ['dev'], { repair: 'fix', agent: [{ name: 'codex' }] }),
    rule('fix', [], { role: 'repair' }),
    rule('land', ['review'], { kind: 'land' }),
  ],
  approval: [rule('sign-off', [], { kind: 'ask' })],
  incident: [
    rule('cause', [], { access: 'read' }),
    rule('impact', [], { access: 'read' }),
    rule('go', [], { kind: 'ask' }),
    rule('report', ['cause', 'impact', 'go']),
    rule('publish', ['report'], { kind: 'command' }),
    rule('land', ['cause', 'impact', 'go', 'report', 'publish'], { kind: 'land' }),
  ],
  script: [rule('script', [], { kind: 'script' })],
  call: [rule('call', [])],
};

export const story = (key, more = {}) => ({ key, kind: 'story', title: key, flow: 'story', needs: [], ...more });
export const stories = (amount) => Array.from({ length: amount }, (_, at) => story(`1-${at + 1}-story`));

/** A run that is folded from events, on a clock that the test moves. */
export function makeRun(
  tasks,
  { title = 'Epic 1: Kites', budget = {}, jobs = 4, costs = true, storyBudget = {} } = {},
) {
  const settings = { jobs, flagRoutes: [], budget, branch: 'main' };
  const plan = {
    id: '1-test',
    title,
    flows: FLOWS,
    tasks,
    settings,
    routes: [],
    defaultAgent: 'claude',
    storyBudget,
  };
  const state = beginState({ type: 'run-started', plan, at: START, elapsed: 0 });
  let elapsed = 0;
  const run = {
    state,
    live: new Map(),
    listeners: [],
    moment: () => ({ now: START + elapsed, elapsed, live: run.live, controlled: !state.controllerEnded }),
    pass(minutes) {
      elapsed += minutes * MINUTE;
    },
    emit(event) {
      const stamped = { ...event, at: START + elapsed, elapsed };
      apply(state, stamped);
      for (const listener of run.listeners) listener(stamped);
    },
    start(task, step, name = step === 'review' ? 'codex' : 'claude') {
      const id = state.attempts.size + 1;
      const number = state.tasks.get(task).steps.get(step).judged + 1;
      const agent = step === 'land' || step === 'script' ? undefined : { name };
      run.emit({ type: 'attempt-started', id, task, step, number, agent, fresh: true });
      return id;
    },
    end(id, outcome = { kind: 'passed' }) {
      const { agent, task, startedAfter } = state.attempts.get(id);
      const usage =
        agent && (costs ? { usd: 0.75, tokens: 120_000, estimated: agent.name === 'codex' } : { usd: 0, tokens: 0 });
      run.emit({ type: 'attempt-ended', id, outcome, ms: elapsed - startedAfter, usage, branch: `storyloop/${task}` });
    },
    step(task, step, outcome, minutes = 5) {
      const id = run.start(task, step);
      run.pass(minutes);
      run.end(id, outcome);
    },
    land(task, { remarks = [], atLanding = [], deliver = true } = {}) {
      if (state.tasks.get(task).steps.get('dev').status !== 'passed') run.step(task, 'dev');
      run.step(task, 'review', { kind: 'passed', remarks });
      run.step(task, 'land', { kind: 'passed', commit: `${state.attempts.size}abcdef0123`, remarks: atLanding }, 0);
      if (deliver) run.emit({ type: 'delivered', tasks: [task] });
    },
    ask: (task, reason) => run.step(task, 'dev', { kind: 'blocked', reason }),
  };
  return run;
}

/** Something of every kind, while the controller is still at work. */
export function troubledRun() {
  const run = makeRun(
    [
      ...['1-1-cart', '1-2-checkout', '1-3-refunds', '1-4-search', '1-5-stock', '1-6-mail'].map((key) => story(key)),
      story('1-7-receipts', { needs: ['1-3-refunds'] }),
      story('1-8-release', { flow: 'approval' }),
      story('1-9-odd', { skip: 'Its status "someday" is not one that storyloop knows.' }),
    ],
    { budget: { usd: 50 } },
  );
  const both = [run.start('1-1-cart', 'dev'), run.start('1-2-checkout', 'dev')];
  run.pass(12);
  for (const id of both) run.end(id);
  const unverified = { kind: 'unverified', text: 'The project has no tests to run.' };
  run.land('1-1-cart', {
    remarks: [{ kind: 'deferred task', text: 'Try it on a phone (deferred: no phone)' }],
    atLanding: [unverified],
  });
  const remarks = [
    unverified,
    { kind: 'deferred finding', text: 'Totals are rounded twice' },
    { kind: 'verdict', text: 'The retrospective rejected epic 1.' },
  ];
  run.land('1-2-checkout', { remarks, deliver: false });
  run.emit({
    type: 'delivery-blocked',
    reason: 'Your uncommitted changes are in the way: cart.js',
    fix: 'Commit them, then: storyloop resume',
  });
  run.ask('1-3-refunds', 'Which account pays refunds?\n\nThe story names two.');
  run.step('1-4-search', 'dev');
  for (const step of ['review', 'fix', 'review'])
    run.step('1-4-search', step, step === 'fix' ? undefined : { kind: 'gate failed', reason: FINDING });
  run.emit({ type: 'approval-asked', task: '1-8-release', step: 'sign-off', question: 'Ship it?' });
  run.emit({ type: 'noticed', text: 'You added 1-10-gifts to the board.', fix: 'storyloop run 1-10-gifts' });
  run.step('1-6-mail', 'dev');
  run.step('1-6-mail', 'review', { kind: 'usage limit', reason: 'Limit reached', resetsAt: START + 150 * MINUTE }, 0);
  run.live.set(run.start('1-5-stock', 'dev'), {
    usage: { usd: 0.4, tokens: 9000 },
    activity: 'Edit src/stock/reserve.js',
  });
  run.pass(3);
  return run;
}

export function hostileRun(listen = () => {}) {
  const run = makeRun([story('1-1-a'), story('1-2-b'), story('1-3-c'), story(`1-4-${HOSTILE}`)], { title: HOSTILE });
  listen(run);
  run.land('1-1-a', { remarks: [{ kind: 'deferred finding', text: HOSTILE }] });
  run.ask('1-2-b', `${HOSTILE}\r\n# Heading\n---`);
  run.emit({ type: 'noticed', text: HOSTILE, fix: HOSTILE });
  run.emit({ type: 'logged', task: '1-1-a', text: HOSTILE, phase: true });
  run.step(`1-4-${HOSTILE}`, 'dev', { kind: 'environment', reason: HOSTILE, fix: HOSTILE });
  run.live.set(run.start('1-3-c', 'dev'), { usage: { usd: 0, tokens: 0 }, activity: HOSTILE });
  return run;
}
