import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createSprint } from '../rig/sprint.ts';

const EPICS = '_bmad-output/planning-artifacts/epics.md';
const PLAN = '.storyloop/plan.yaml';
const TEXT = '# Epic 1: Shop\n\n## Story 1.1: A\n\nList.\n\n## Story 1.2: B\n\nSearch.\n\n## Story 1.3: C\n\nPay.\n';
const RIGHT = { '1-1-a': [], '1-2-b': [], '1-3-c': ['1-1-a'] };

const answer = (needs) => ({
  stories: Object.entries(needs).map(([key, keys]) => ({
    key,
    complexity: 'low',
    needs: keys.map((need) => ({ key: need, evidence: 'pays for the list' })),
  })),
});

async function shop({ files = {}, ...more } = {}) {
  const board = { '1-1-a': 'backlog', '1-2-b': 'backlog', '1-3-c': 'backlog' };
  const sprint = await createSprint({ board, files: { [EPICS]: TEXT, ...files }, ...more });
  sprint.puppet.on('infer', (call) => call.output(answer(RIGHT)));
  return sprint;
}

async function expectNothingLeft(sprint) {
  expect(sprint.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(JSON.parse((await sprint.exits(0, 'clean', '--json')).stdout)).toMatchObject({ worktrees: 1, kept: [] });
}

test('bad answers are retried with their errors, and the next run is parallel', async () => {
  const sprint = await shop();
  const answers = [{ 1.1: [], '1-2-b': [] }, { ...RIGHT, '1-1-a': ['1-3-c'] }, RIGHT];
  sprint.puppet.on('infer', (call) => call.output(answer(answers[call.attempt - 1])));

  const { stdout } = await sprint.exits(0, 'plan', '--infer', '--json', '--agent', 'infer=understudy');

  const [first, second, third] = sprint.puppet.calls;
  expect(first.agent).toBe('understudy');
  expect(second.prompt).toMatch(/Write "1-1-a".*1-3-c is missing/s);
  expect(third.prompt).toContain('There is a cycle');
  expect(JSON.parse(stdout).stories.map(({ needs }) => needs)).toEqual(Object.values(RIGHT));
  expect(sprint.git('status', '--porcelain')).toBe(`?? ${PLAN}`);
  await expectNothingLeft(sprint);

  const held = ['1-1-a create', '1-2-b create'].map(sprint.puppet.hold);
  const run = sprint.exits(130, 'run');
  await Promise.all(held);
  await sprint.exits(0, 'stop');
  await run;
});

test('an outdated plan is noticed, and inferring again keeps edits', async () => {
  const sprint = await shop();
  await sprint.exits(0, 'plan', '--infer');
  sprint.edit(PLAN, (text) => text.replace('1-2-b: []', '1-2-b: [1-1-a] # mine'));
  sprint.edit(EPICS, (text) => text.replace('Pay.', 'Pay for what was found.'));
  expect((await sprint.exits(0, 'plan')).stdout).toMatch(/Note: .*1[-.]3.*--infer/s);
  expect((await sprint.exits(2, 'plan', '--infer')).stderr).toContain('uncommitted');
  sprint.commit();
  sprint.puppet.on('infer', (call) => call.output(answer({ ...RIGHT, '1-3-c': ['1-2-b'] })));

  const { all } = await sprint.exits(0, 'plan', '--infer');

  expect(parse(sprint.read(PLAN)).needs).toEqual({ '1-1-a': [], '1-2-b': ['1-1-a'], '1-3-c': ['1-2-b'] });
  expect(sprint.read(PLAN)).toContain('# mine');
  expect(all).toContain('Your own entries were kept: 1-2-b');
  expect(all).not.toContain('Note:');
});

test('a parked run stays the latest, with its work, and can be resumed', async () => {
  const sprint = await shop();
  sprint.puppet.on('dev', (call) => call.block('Which currency?'));
  await sprint.exits(3, 'run', '1.1', '--skip', 'review');
  const [before, refs] = [await sprint.status(), sprint.git('for-each-ref')];

  await sprint.exits(0, 'plan', '--infer');

  expect([await sprint.status(), sprint.git('for-each-ref')]).toEqual([before, refs]);
  sprint.puppet.on('dev', (call) => call.work());
  await sprint.exits(0, 'answer', '1.1', 'Euros');
  await sprint.exits(0, 'resume');
  expect(await sprint.status()).toMatchObject({ run: before.run, state: 'done' });
});

test('the agent sees epics that git ignores, and waits for no setup', async () => {
  const sprint = await shop({ files: { '.gitignore': '_bmad-output/\n' }, config: { setup: ['false'] } });
  sprint.puppet.on('infer', (call) => {
    expect(call.read(EPICS)).toBe(TEXT);
    call.output(answer(RIGHT));
  });
  await sprint.exits(0, 'plan', '--infer');
  expect(parse(sprint.read(PLAN)).needs).toEqual(RIGHT);
});

test('Ctrl-C ends the agent, and leaves nothing', async () => {
  const sprint = await shop();
  const held = sprint.puppet.hold('infer');
  const infer = sprint.cli('plan', '--infer');
  const call = await held;

  infer.kill('SIGINT');

  expect((await infer).exitCode).toBe(130);
  await call.gone;
  expect(sprint.exists(PLAN)).toBe(false);
  await expectNothingLeft(sprint);
});

test.each([[['plan', '--infer']]])('what a killed errand left is cleared by %j', async (command) => {
  const sprint = await shop();
  sprint.puppet.hold('draft').then(() => killed.kill('SIGKILL'));
  const killed = sprint.cli('draft', 'Tidy');
  await killed;
  expect(sprint.git('for-each-ref')).toContain('refs/storyloop/draft-');

  await sprint.exits(0, ...command);

  await sprint.puppet.calls[0].gone;
  await expectNothingLeft(sprint);
});

test('--budget ends an inference', async () => {
  const sprint = await shop();
  sprint.puppet.hold('infer');
  expect((await sprint.exits(3, 'plan', '--infer', '--budget', '1s')).stderr).toContain('has used its budget');
  expect(sprint.exists(PLAN)).toBe(false);
});
