import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apart, createBegunSprint, devWithAttempts, inReview, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, boardText, createSprint, until } from '../rig/sprint.ts';

const TWO = ready('1-1-a', '1-2-b');
const APART = apart('1-1-a', '1-2-b');
const steps = ({ puppet }) => puppet.calls.map(({ step }) => step);

test("pause lets the running attempt finish, and resume keeps the user's commits", async () => {
  const sprint = await createBegunSprint();
  const run = sprint.exits(3, 'run');
  const call = await sprint.puppet.hold('dev');
  await sprint.exits(0, 'pause');
  await until(async () => expect((await sprint.status()).state).toBe('paused'));
  call.finish();
  await run;
  expect(steps(sprint)).toEqual(['dev']);
  sprint.write('mine.txt', '');
  sprint.commit('mine');

  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual(['mine', 'feat(1-1-a): a']);
  expect(steps(sprint)).toEqual(['dev', 'review']);
});

test('an answer frees a blocked story while the controller is up, and reaches its next attempt', async () => {
  const sprint = await createBegunSprint({ board: TWO, needs: APART });
  sprint.puppet.on('1-1-a dev', (call) =>
    call.prompt.includes('Use euros') ? call.work() : call.block('Which currency?'),
  );
  const held = sprint.puppet.hold('1-2-b dev');
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  const other = await held;
  await until(async () =>
    expect(await sprint.story('1-1-a')).toMatchObject({ state: 'parked', next: expect.stringContaining('answer') }),
  );

  await sprint.exits(0, 'answer', '1.1', 'Use euros');
  await until(() => expect(sprint.subjects()).toHaveLength(1));
  other.finish();
  await run;
});

test('a retried story sees what the user has committed, and keeps what they edited in its worktree', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) =>
    call.exists('key.txt') ? call.work() : [call.write('src/half.txt', 'half\n'), call.block('No key')],
  );
  await sprint.exits(3, 'run', ...UNREVIEWED);
  sprint.write('key.txt', '');
  sprint.commit('mine');
  sprint.puppet.calls[0].write('src/by-hand.txt', 'hand\n');

  await sprint.exits(0, 'retry', '1-1-a');
  expect((await sprint.story('1-1-a')).state).toBe('waiting');
  await sprint.exits(0, 'resume');

  expect(sprint.git('show', '--format=', '--name-only', '--', 'src').split('\n')).toEqual([
    'src/1-1-a.txt',
    'src/by-hand.txt',
    'src/half.txt',
  ]);
});

test('retry --from review takes on a story that was already implemented', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) => [
    call.editStory((text) => text.replaceAll('[ ]', '[x]')),
    call.block('It is implemented already.'),
  ]);
  await sprint.exits(3, 'run');

  expect((await sprint.exits(2, 'retry', '1.1', '--from', 'land')).stderr).toContain('pass over review');
  expect((await sprint.exits(2, 'retry', '1.1', '--from', 'reveiw')).stderr).toContain('create, dev, review');
  await sprint.exits(0, 'retry', '1.1', '--from', 'review');
  await sprint.exits(0, 'resume');

  expect(steps(sprint)).toEqual(['dev', 'review']);
  expect(sprint.read(BOARD)).toContain('1-1-a: done');
});

test('a new run reviews again what a later step wrote before it parked', async () => {
  const sprint = await createBegunSprint({
    board: inReview('1-1-a'),
    files: { '.storyloop/steps/45-docs.md': '---\nneeds: [review]\n---\nDocument it.\n' },
  });
  sprint.puppet.on('docs', (call) => call.exists('late.txt') || [call.write('late.txt', 'code\n'), call.block('Why?')]);
  await sprint.exits(3, 'run');
  await sprint.exits(0, 'run');

  expect(steps(sprint)).toEqual(['review', 'docs', 'review', 'docs']);
  expect(sprint.read('late.txt')).toBe('code\n');
});

test('retry --from stops a running attempt and undoes the later passes', async () => {
  const sprint = await createBegunSprint();
  const run = sprint.exits(0, 'run');
  const review = await sprint.puppet.hold('review');
  review.work();

  await sprint.exits(0, 'retry', '1.1', '--from', 'create');
  await run;

  expect(steps(sprint)).toEqual(['dev', 'review', 'create', 'dev', 'review']);
});

test('skip lets the dependents go on, holds no retrospective, and clean keeps the work', async () => {
  const sprint = await createBegunSprint({ board: { ...TWO, 'epic-1-retrospective': 'optional' } });
  sprint.puppet.on('1-1-a dev', (call) => [call.write('src/half.txt', 'half\n'), call.block('No')]);
  await sprint.exits(3, 'run', ...UNREVIEWED);

  await sprint.exits(0, 'skip', '1.1');
  await sprint.exits(0, 'resume');
  const cleaned = JSON.parse((await sprint.exits(0, 'clean', '--json')).stdout);

  expect((await sprint.status()).stories).toMatchObject([{ state: 'skipped' }, { state: 'done' }]);
  expect(sprint.subjects()).toEqual(['feat(1-2-b): b']);
  expect(cleaned).toMatchObject({ worktrees: 2, kept: [expect.stringContaining('storyloop/1-1-a')] });
  expect([sprint.puppet.calls[0], sprint.puppet.calls.at(-1)].map(({ cwd }) => existsSync(cwd))).toEqual([true, false]);
  expect(sprint.git('show', 'storyloop/1-1-a:src/half.txt')).toBe('half');
});

test('clean removes delivered runs, and keeps one that still owes work', async () => {
  const sprint = await createBegunSprint({ board: ready('1-1-a', '1-2-b', '1-3-c') });
  await sprint.exits(0, 'run', '1.1', ...UNREVIEWED);
  sprint.git('switch', '-q', '--detach');
  await sprint.exits(3, 'run', '1.2', ...UNREVIEWED);
  const owed = (await sprint.story('1-2-b')).commit;
  sprint.git('switch', '-q', 'main');
  expect((await sprint.exits(0, 'run', '1.3', ...UNREVIEWED)).stdout).toContain('never delivered');

  const cleaned = JSON.parse((await sprint.exits(0, 'clean', '--json')).stdout);

  expect(cleaned).toMatchObject({ runs: [expect.stringMatching(/^1-/)], kept: [expect.stringMatching(/^run 2-/)] });
  expect(sprint.git('for-each-ref', '--contains', owed)).toContain('refs/storyloop/2-');
  expect(sprint.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('triage sees the evidence once, and its hint and agent go into one more attempt', async () => {
  const sprint = await createBegunSprint({ config: { routes: [{ use: ['puppet', 'understudy'] }] } });
  sprint.puppet.on('dev', (call) => call.agent === 'understudy' && call.work());
  sprint.puppet.on('triage', (call) =>
    call.output({ action: 'switch-agent', agent: 'understudy', hint: 'Tick the tasks', story: '', question: '' }),
  );

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect(steps(sprint)).toEqual(['dev', 'dev', 'dev', 'triage', 'dev']);
  expect(sprint.puppet.calls[3].prompt).toMatch(/understudy[\s\S]*still open/);
  expect(sprint.puppet.calls[4].prompt).toContain('Tick the tasks');
});

test('triage can have a story wait for another, and it then goes on from that one', async () => {
  const sprint = await createBegunSprint({ board: TWO, needs: APART, files: devWithAttempts(1) });
  const held = sprint.puppet.hold('1-2-b dev');
  sprint.puppet.on('1-1-a dev', (call) => call.exists('src/1-2-b.txt') && call.work());
  sprint.puppet.on('triage', (call) =>
    call.output({ action: 'wait', story: '1-2-b', agent: '', hint: '', question: '' }),
  );
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  const other = await held;
  await until(async () =>
    expect(await sprint.story('1-1-a')).toMatchObject({ state: 'waiting', reason: expect.stringContaining('1-2-b') }),
  );
  other.finish();
  await run;

  expect(sprint.subjects()).toEqual(['feat(1-2-b): b', 'feat(1-1-a): a']);
});

test('triage that does the work itself passes no gate', async () => {
  const sprint = await createBegunSprint({ files: devWithAttempts(1) });
  sprint.puppet.on('dev', () => {});
  sprint.puppet.on('triage', (call) => [
    call.write('src/x.txt', ''),
    call.setStatus('done'),
    call.output({ action: 'retry', agent: '', hint: '', story: '', question: '' }),
  ]);

  await sprint.exits(3, 'run');

  expect(steps(sprint).at(-1)).toBe('triage');
  expect(sprint.git('ls-tree', 'storyloop/1-1-a', 'src')).toBe('');
});

test('a cap on time stops an agent in flight, and resume --budget raises it', async () => {
  const sprint = await createBegunSprint({ board: inReview('1-1-a') });
  const held = sprint.puppet.hold('review');
  const run = sprint.exits(3, 'run');
  const call = await held;
  await sprint.exits(0, 'resume', '--budget', '1s');
  await Promise.all([call.gone, run]);
  expect(await sprint.status()).toMatchObject({
    state: 'out of budget',
    next: expect.stringContaining('resume --budget'),
  });
  await sprint.exits(3, 'resume');

  await sprint.exits(0, 'resume', '--budget', '1h');

  expect(steps(sprint)).toEqual(['review', 'review']);
});

test('an unknown status is shown and never run, and a key listed twice holds that story alone', async () => {
  const board = `${boardText({ '1-1-a': 'backlog', '1-2-b': 'on-ice', '1-3-c': 'review' })}  1-1-a: done\n`;
  const sprint = await createSprint({ board, files: { [`${ARTIFACTS}/1-3-c.md`]: '# Story\n\n- [x] Write it\n' } });

  await sprint.exits(3, 'run');

  expect((await sprint.status()).stories).toMatchObject([
    { key: '1-1-a', state: 'parked', reason: expect.stringContaining('sprint-status.yaml:') },
    { key: '1-2-b', state: 'skipped', reason: expect.stringContaining('on-ice') },
    { key: '1-3-c', state: 'done' },
  ]);
});
