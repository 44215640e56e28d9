import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDeferredWork } from '../../src/bmad/deferred-entries.ts';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { giveVerdicts } from '../rig/puppet.ts';
import { ARTIFACTS, BOARD, boardText, createSprint } from '../rig/sprint.ts';

const LEDGER = `${ARTIFACTS}/deferred-work.md`;
const entriesOf = (sprint) =>
  readDeferredWork(Buffer.from(sprint.read(LEDGER))).map(({ title, open }) => [title, open]);
const defers = (call) => {
  call.work();
  call.editStory((story) => `${story}\n- [x] [Review][Defer] A nit of ${call.story}\n`);
};

test('a story goes with its dependents, a conflict is resolved and reviewed, and a kill changes nothing of that', async () => {
  const sprint = await createBegunSprint({
    board: { 'epic-1': 'backlog', '1-1-a': 'backlog', '1-2-b': 'backlog', '1-3-c': 'ready-for-dev' },
    needs: { '1-1-a': [], '1-2-b': ['1-1-a'], '1-3-c': [] },
    files: { [LEDGER]: '# Deferred Work\n\n- The list is unsorted\n', 'list.txt': 'start\n' },
  });
  sprint.puppet.on('dev', defers);
  sprint.puppet.on('1-1-a dev', (call) => {
    defers(call);
    call.write('list.txt', 'start\nof a\n');
    call.edit(LEDGER, (text) => text.replace('unsorted\n', 'unsorted\n  status: done 2027-01-02\n'));
  });
  await sprint.exits(0, 'run', ...UNREVIEWED);
  sprint.edit('list.txt', (text) => `${text}of the user\n`);
  sprint.commit();
  const before = sprint.git('rev-parse', 'HEAD');

  expect((await sprint.exits(2, 'undo', '1.1')).stderr).toMatch(/need 1-1-a: 1-2-b\..*--with-dependents/s);
  expect((await sprint.exits(2, 'undo', '1.9')).stderr).toContain('There is no story');
  expect(sprint.git('rev-parse', 'HEAD')).toBe(before);

  sprint.puppet.on('epic-1 review', (call) => call.write(join(call.env.STORYLOOP_TMP, 'review.md'), 'approved\n'));
  const controller = sprint.cli('undo', '1.1', '--with-dependents');
  const resolve = await sprint.puppet.hold('resolve');
  controller.kill('SIGKILL');
  await controller;
  expect(resolve.prompt).toMatch(/taken back.*`list.txt`/s);
  resolve.write('list.txt', 'start\nof the user\n');
  resolve.exit();
  await sprint.exits(0, 'resume');

  expect(sprint.puppet.labels().slice(5)).toEqual(['epic-1 resolve', 'epic-1 review']);
  expect(sprint.git('log', '--format=%s', `${before}..`)).toBe('revert(1-1-a): a\nrevert(1-2-b): b');
  expect(sprint.git('ls-files', 'src', `${ARTIFACTS}/1-*`)).toBe(`${ARTIFACTS}/1-3-c.md\nsrc/1-3-c.txt`);
  expect(sprint.read('list.txt')).toBe('start\nof the user\n');
  expect(sprint.read(BOARD)).toBe(
    boardText({ 'epic-1': 'in-progress', '1-1-a': 'backlog', '1-2-b': 'backlog', '1-3-c': 'done' }),
  );
  expect(entriesOf(sprint).sort()).toEqual([
    ['A nit of 1-1-a', false],
    ['A nit of 1-2-b', false],
    ['A nit of 1-3-c', true],
    ['The list is unsorted', true],
  ]);
  expect(sprint.git('status', '--short')).toBe('');
  expect((await sprint.exits(2, 'undo', '1.1')).stderr).toContain('"backlog" on the board');
});

test('with the sprint ignored by git, an undo takes back a story, its rework and the checks that it brought', async () => {
  const sprint = await createSprint({
    files: { '.gitignore': '_bmad-output/\n', Makefile: 'all:\n' },
    config: { verify: undefined },
  });
  sprint.puppet.on('review', defers);
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.write('Makefile', `all:\ntest:\n\ttrue ${sprint.puppet.calls.length}\n`);
  });
  await sprint.exits(0, 'run');
  await sprint.exits(0, 'rework', '1.1', 'be quicker');

  await sprint.exits(0, 'undo', '1.1', '--detach');
  await sprint.exits(0, 'wait');

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-1-a): be quicker', 'revert(1-1-a): a']);
  expect(sprint.git('diff', '--stat', 'HEAD~3')).toBe('');
  expect(sprint.read(BOARD)).toBe(boardText({ 'epic-1': 'backlog', '1-1-a': 'backlog' }));
  expect(sprint.read(`${ARTIFACTS}/1-1-a.md`)).toMatch(/- \[ \] Write the code/);
  expect(entriesOf(sprint)).toEqual([['A nit of 1-1-a', false]]);
});

test('a parked run does not go on with a story whose need has been undone, and a new run builds both', async () => {
  const sprint = await createSprint({
    board: { 'epic-1': 'backlog', '1-1-a': 'backlog', '1-2-b': 'backlog' },
    needs: { '1-1-a': [], '1-2-b': ['1-1-a'] },
  });
  sprint.puppet.on('1-2-b create', (call) =>
    call.prompt.includes('Blue') ? call.work() : call.block('Which colour?'),
  );
  await sprint.exits(3, 'run', ...UNREVIEWED);
  await sprint.exits(0, 'eject', 'undo/land');
  sprint.edit('.storyloop/steps/undo/20-land.md', (text) => text.replace('revert(', 'chore('));
  await sprint.exits(0, 'undo', '1.1');
  await sprint.exits(0, 'answer', '1.2', 'Blue');

  expect((await sprint.exits(2, 'resume')).stderr).toMatch(
    /1-1-a has been undone, and is needed by 1-2-b.*storyloop run/s,
  );
  await sprint.exits(0, 'run', ...UNREVIEWED);
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'chore(1-1-a): a', 'feat(1-1-a): a', 'feat(1-2-b): b']);
});

test('in a spec folder, a story is reworked and undone, and the other keeps its status', async () => {
  const spec = '_bmad-output/specs/spec-kites';
  const done = '---\nstatus: done\n---\n';
  const sprint = await createSprint({
    board: null,
    files: {
      [`${spec}/SPEC.md`]: '# Kites\n',
      [`${spec}/stories.yaml`]: '- id: "1"\n  title: Sail\n- id: "2"\n  title: Tail\n',
      [`${spec}/stories/1-sail.md`]: done,
      [`${spec}/stories/2-tail.md`]: '---\nstatus: ready-for-dev\n---\n\n- [ ] Tie it\n',
    },
  });
  const setStatus = (call, status) => call.editStory((text) => text.replace(/^status: .*/m, `status: ${status}`));
  sprint.puppet.on('dev', (call) => {
    call.write('tail.txt', `${sprint.puppet.calls.length}\n`);
    call.editStory((text) => text.replaceAll('[ ]', '[x]'));
    setStatus(call, 'in-review');
  });
  sprint.puppet.on('review', (call) => [giveVerdicts(call), setStatus(call, 'done')]);
  await sprint.exits(0, 'run');
  expect((await sprint.exits(2, 'undo', '1')).stderr).toContain('its changes are not known');
  await sprint.exits(0, 'rework', '2', 'longer');
  expect(sprint.read(`${spec}/stories/2-tail.md`)).toMatch(/status: done.*1\. longer/s);

  await sprint.exits(0, 'undo', '2');
  expect(sprint.exists('tail.txt')).toBe(false);
  expect(sprint.read(`${spec}/stories/2-tail.md`)).toBe('---\nstatus: draft\n---\n\n- [ ] Tie it\n');
  expect(sprint.read(`${spec}/stories/1-sail.md`)).toBe(done);
});

test('an undo ends the parked rework of its story, and neither hides the parked run before them', async () => {
  const sprint = await createBegunSprint({
    board: ready('1-1-a', '1-2-b'),
    needs: { '1-1-a': [], '1-2-b': [] },
  });
  sprint.puppet.on('1-2-b dev', (call) => call.block('Which colour?'));
  await sprint.exits(3, 'run', ...UNREVIEWED);
  sprint.puppet.on('dev', (call) => call.block('How quick?'));
  await sprint.exits(3, 'rework', '1.1', 'be quicker');
  await sprint.exits(0, 'undo', '1.1');
  expect((await sprint.exits(0, 'report')).stdout).toMatch(/Needs you.*Run 1 is unfinished.*1-2-b is parked/s);

  const paid = sprint.puppet.calls.length;
  expect((await sprint.exits(2, 'answer', '1.1', 'Very')).stderr).toContain('another run has undone 1-1-a');
  expect((await sprint.exits(0, 'resume')).stdout).toContain('Its story has been undone');
  expect((await sprint.exits(3, 'resume')).stdout).not.toContain('1-1-a is parked');
  expect([sprint.subjects(), sprint.puppet.calls.length]).toEqual([['feat(1-1-a): a', 'revert(1-1-a): a'], paid]);
  expect((await sprint.exits(0, 'retry', '1.2', '--fresh')).stdout).toContain('1-2-b will start over');
});

test('nothing is planned around an undo, nor an undo around a rework, that has not reached the branch', async () => {
  const sprint = await createBegunSprint();
  sprint.puppet.on('dev', (call) => {
    call.work();
    call.write('list.txt', call.prompt.includes('be quicker') ? 'quick\n' : 'slow\n');
  });
  await sprint.exits(0, 'run', ...UNREVIEWED);
  const refuses = async (run, ...args) =>
    expect((await sprint.exits(2, ...args)).stderr).toContain(`Fix: storyloop resume --run ${run}`);

  sprint.write('list.txt', 'mine\n');
  await sprint.exits(3, 'rework', '1.1', 'be quicker', ...UNREVIEWED);
  await refuses(2, 'undo', '1.1');
  sprint.git('stash', '-q');
  await sprint.exits(0, 'resume', '--run', '2');

  sprint.write('list.txt', 'mine\n');
  await sprint.exits(3, 'undo', '1.1');
  sprint.git('stash', '-q');
  for (const args of [['undo', '1.1'], ['rework', '1.1', 'be red'], ['run']]) await refuses(3, ...args);
  await sprint.exits(0, 'resume', '--run', '3');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-1-a): be quicker', 'revert(1-1-a): a']);
});

test('a story that its own run builds again is shown as landed, and an undo from before is not taken up', async () => {
  const sprint = await createBegunSprint();
  await sprint.exits(0, 'run', ...UNREVIEWED);
  await sprint.exits(0, 'undo', '1.1');
  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');
  const head = sprint.git('rev-parse', '--short=7', 'HEAD');
  expect((await sprint.exits(0, 'status', '1.1')).stdout).toContain(`Landed as ${head} on main.`);

  sprint.write('.git/hooks/commit-msg', '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await sprint.exits(3, 'undo', '1.1');
  sprint.write('.git/hooks/commit-msg', '#!/bin/sh\n');
  await sprint.exits(0, 'undo', '1.1');
  expect((await sprint.exits(2, 'retry', '1.1')).stderr).toContain('another run has undone 1-1-a');
  expect((await sprint.exits(0, 'resume', '--run', '3')).stdout).toContain('Its story has been undone');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'revert(1-1-a): a', 'feat(1-1-a): a', 'revert(1-1-a): a']);
});
