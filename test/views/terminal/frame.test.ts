import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { frame, survey } from '../../../src/views/terminal/frame.ts';
import { paint } from '../../../src/views/terminal/style.ts';
import { terminalView } from '../../../src/views/terminal/terminal-view.ts';
import { ACTS_ON_TERMINAL, FINDING, hostileRun, makeRun, stories, story, troubledRun } from '../runs.ts';

function draw({ state, moment }, columns = 80, rows = 23) {
  return frame(state, survey(state, moment()), moment(), { columns, rows }).map((line) => paint(line, columns, false));
}
const golden = (lines, name) => expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`../fixtures/${name}.txt`);

function piped(run) {
  const written = [];
  run.listeners.push(terminalView({ write: (text) => written.push(text.trimEnd()) })(run).event);
  return written;
}

function crowdedRun() {
  const run = makeRun(stories(200), { jobs: 32 });
  for (const [at, key] of [...run.state.tasks.keys()].entries()) {
    if (at < 60) run.land(key);
    else if (at < 80) run.ask(key, '支払いはどの口座から行いますか 👩‍💻 '.repeat(5));
    else if (at < 112)
      run.live.set(run.start(key, 'dev'), { usage: { usd: 1, tokens: 1 }, activity: '編集 '.repeat(40) });
  }
  return run;
}

test('a run with something of every kind', () => golden(draw(troubledRun()), 'frame-troubled'));

test('200 stories in 80 by 24', () => golden(draw(crowdedRun()), 'frame-crowded'));

test("a script's calls, with its phase and a back-off", async () => {
  const run = makeRun([story('audit', { kind: 'run', flow: 'script' })], { title: 'audit.js' });
  const lines = piped(run);
  run.start('audit', 'script');
  run.emit({ type: 'logged', task: 'audit', text: 'Find bugs', phase: true });
  for (const at of [1, 2, 3, 4])
    run.emit({ type: 'task-added', task: story(`call-${at}`, { kind: 'call', flow: 'call', title: `File ${at}` }) });
  run.step('call-1', 'call');
  run.step('call-2', 'call', { kind: 'blocked', reason: 'No such file.' });
  run.step('call-3', 'call', { kind: 'transient', reason: 'Overloaded' });
  run.start('call-4', 'call');
  await golden([...lines, '', ...draw(run)], 'frame-script');
});

test('a frame fits any terminal', () => {
  const runs = [crowdedRun(), troubledRun(), hostileRun()];
  fc.assert(
    fc.property(
      fc.nat(runs.length - 1),
      fc.integer({ min: 1, max: 200 }),
      fc.integer({ min: 0, max: 70 }),
      (which, columns, rows) => {
        const lines = draw(runs[which], columns, rows);
        expect(lines.length).toBeLessThanOrEqual(rows);
        expect(lines.filter((line) => stringWidth(line) > columns)).toEqual([]);
      },
    ),
  );
});

test('a pipe gets plain lines, and a review that finds something reads as progress', async () => {
  const run = makeRun(stories(2));
  const lines = piped(run);
  run.step('1-1-story', 'dev', { kind: 'gate failed', reason: 'The tests fail: npm test\nline 2' });
  run.step('1-1-story', 'dev');
  run.step('1-1-story', 'review', { kind: 'gate failed', reason: FINDING });
  run.step('1-1-story', 'fix');
  run.land('1-1-story');
  run.ask('1-2-story', 'Which account?');
  await golden(lines, 'pipe');
});

test('hostile text stays text', () => {
  let lines = [];
  const run = hostileRun((made) => {
    lines = piped(made);
  });
  for (const text of [lines.join('\n'), draw(run, 300).join('\n')]) {
    expect(text).toContain('<script>alert(1)</script> $(touch pwned)');
    expect(text).not.toMatch(ACTS_ON_TERMINAL);
  }
});
