import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { describeBaseline } from '../../src/cli/baseline.ts';
import { takeBaseline } from '../../src/verify/baseline.ts';
import { openVerifier } from '../../src/verify/verifier.ts';
import { checksOf } from '../../src/verify/verify-work.ts';
import { nodeTests, openChecked, scripts, textsOf } from './project.ts';

const SUITE = { 'all.test.js': nodeTests('a', 'b', 'c', 'd', 'e') };
const NODE_TEST = { verify: ['node --test'] };

test('a few failing tests may go on failing, no other may, and one that was mended must stay so', async () => {
  const { task, baseline, verifier } = await openChecked({ files: { ...SUITE, a: '' }, config: NODE_TEST });
  expect(describeBaseline(await baseline())).toEqual([
    'The checks, which allow no new failure: node --test',
    expect.stringMatching(/^1 of 5 tests fails already: all\.test\.js.*a$/),
    'To have an agent mend that first: storyloop run --mend',
  ]);

  const first = await task('one', { b: '' });
  expect((await first.gate()).evidence).toMatch(/These must pass:\n- all\.test\.js.*b\n\n/);
  await first.sh('mv b other');
  expect(textsOf(await first.gate(), 'known failures')).toEqual([
    expect.stringMatching(/^1 test failed before the run began/),
  ]);
  await first.sh('rm a');
  await first.land();

  const second = await task('two', { a: '' });
  expect((await checksOf(verifier, second.worktree)).failing).toEqual({ tests: [], checks: [] });
  expect(await second.gate()).toMatchObject({ ok: false });
});

test('a lint that fails already is left out and named, and only it is tried twice', async () => {
  const { task, baseline, log, verifier } = await openChecked({
    files: {
      Makefile: 'lint:\n\techo lint >> "$$OUT/log"; false\ntest:\n\techo test >> "$$OUT/log"; sh check.sh\n',
      'check.sh': '',
    },
  });
  expect(describeBaseline(await baseline())).toContain('Left out, since it fails already: make lint');

  const story = await task('one', { b: '' });
  expect(await checksOf(verifier, story.worktree)).toEqual({
    checks: ['make test'],
    failing: { tests: [], checks: ['make lint'] },
  });
  expect(textsOf(await story.gate(), 'known failures')).toEqual([expect.stringContaining('make lint')]);
  expect(log()).toEqual(['lint', 'test', 'lint', 'test']);
});

test('with a quarter of the tests failing, the run stops in a few lines, and the config that it gives works', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `t${index}`);
  const failing = Object.fromEntries(names.slice(0, 10).map((name) => [name, '']));
  const { baseline, workspace } = await openChecked({
    files: { ...scripts({ test: 'node --test' }), 'all.test.js': nodeTests(...names), ...failing },
  });

  const { message } = await baseline().catch((error) => error);
  expect(message).toMatch(/10 of 40 tests fail, such as:.*storyloop run --mend/s);
  expect(message.split('\n').length).toBeLessThan(18);
  workspace.config.verify = { add: [], ...parse(message.split('\n').at(-1)).verify };
  const verifier = openVerifier(workspace, 'baseline first');
  expect((await takeBaseline(verifier, { variables: () => ({}) })).commands.verify).toEqual([]);
});

test('what fails only once at the baseline is a flake, and no known failure', async () => {
  const flaky = `const fs = require('node:fs');
    const run = fs.readFileSync(process.env.OUT + '/log', 'utf8').length;
    for (const [name, failsIn] of [['first', 2], ['second', 4], ...'abcd'].map((each) => [].concat(each)))
      require('node:test')(name, () => require('node:assert').notEqual(run, failsIn));`;
  const { baseline } = await openChecked({
    files: { 'all.test.js': flaky },
    config: { verify: ['echo x >> "$OUT/log"; test $(wc -l < "$OUT/log") = 1', 'node --test'] },
  });

  const { failing, red, flakes } = await baseline();
  expect([failing, red]).toEqual([{}, []]);
  expect(flakes.join('\n')).toMatch(/^`echo x.*is flaky.*\n.*first\) is flaky.*\n.*second\) is flaky/);
});

test('the next run recalls the tree that this one began or ended with, and doubts it when a check fails', async () => {
  const { task, baseline, log, workspace, verifier, tip, out } = await openChecked({
    config: { verify: ['echo run >> "$OUT/log"; test ! -e "$OUT/down" && test ! -e broken'] },
  });
  await baseline();
  expect([(await baseline()).recalled, log().length]).toEqual([true, 1]);
  await (await task('one', { b: '' })).land();
  workspace.start = tip.landed;
  expect([(await baseline()).recalled, log().length]).toEqual([true, 2]);

  const story = await task('two', { broken: '' });
  writeFileSync(join(out, 'down'), '');
  expect(await story.gate()).toMatchObject({
    blocked: true,
    evidence: expect.stringMatching(
      /^The checks fail without this change too.*`resume` reads `copy` again.*new `storyloop run`/s,
    ),
  });
  rmSync(join(out, 'down'));
  expect(await story.gate()).toEqual({ ok: false, evidence: expect.stringMatching(/^The tests fail/) });
  expect(verifier.baseline.recalled).toBe(false);

  workspace.config.setup = ['true'];
  expect((await baseline()).recalled).toBe(false);
});
