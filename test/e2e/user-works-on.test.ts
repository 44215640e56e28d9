import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apart, createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { withStatus } from '../rig/puppet.ts';
import { BOARD, until } from '../rig/sprint.ts';

const TWO = ready('1-1-a', '1-2-b');
const [A, B] = ['feat(1-1-a): a', 'feat(1-2-b): b'];

/** Has the user act while 1-2-b is being written, after 1-1-a was delivered. */
async function meanwhile(act, { code = 0 } = {}) {
  const sprint = await createBegunSprint({
    board: TWO,
    files: { 'notes.txt': 'one\n' },
  });
  const held = sprint.puppet.hold('1-2-b dev');
  const run = sprint.exits(code, 'run', ...UNREVIEWED);
  const call = await held;
  await until(() => expect(sprint.events().map(({ type }) => type)).toContain('delivered'));
  await act(sprint, call);
  call.finish();
  await run;
  return sprint;
}

test('what the user creates, edits, stages and stashes stays theirs and uncommitted', async () => {
  const sprint = await meanwhile(({ write, git }) => {
    write('notes.txt', 'stashed\n');
    git('stash');
    write('mine.txt', 'mine\n');
    write('notes.txt', 'edited\n');
    write('staged.txt', 'staged\n');
    git('add', 'staged.txt');
    git('config', 'merge.autoStash', 'true');
    git('config', 'merge.ff', 'false');
    git('config', 'branch.main.mergeOptions', '--squash');
  });

  expect(sprint.subjects()).toEqual([A, B]);
  expect(sprint.git('status', '--porcelain')).toBe(' M notes.txt\nA  staged.txt\n?? mine.txt');
  expect(sprint.git('show', 'stash:notes.txt')).toBe('stashed');
});

test('the user commits, amends, rebases and commits an edit of the board, and each next story lands on top of that', async () => {
  const keys = ['1-1-a', '1-2-b', '1-3-c', '1-4-d', '1-5-e'];
  const sprint = await createBegunSprint({ board: ready(...keys) });
  const { git, write, edit, commit } = sprint;
  const [C, D, E] = ['feat(1-3-c): c', 'feat(1-4-d): d', 'feat(1-5-e): e'];
  function rebase() {
    git('switch', '-qc', 'upstream', 'HEAD~');
    write('up.txt', '');
    commit('theirs');
    git('rebase', '-q', 'upstream', 'main');
  }
  const rounds = [
    ['does nothing', () => {}, [A]],
    ['commits', () => [write('notes.txt', 'two\n'), commit('mine')], [A, 'mine', B]],
    ['amends', () => git('commit', '-q', '--amend', '-m', 'reworded'), [A, 'mine', 'reworded', C]],
    ['rebases', rebase, [A, 'mine', 'reworded', 'theirs', C, D]],
    [
      'commits an edit of the board',
      () => [edit(BOARD, (text) => text.replace('e: ready-for-dev', '$& # soon')), commit('board')],
      [A, 'mine', 'reworded', 'theirs', C, D, 'board', E],
    ],
  ];
  const held = keys.map((key) => sprint.puppet.hold(`${key} dev`));
  const run = sprint.exits(0, 'run', ...UNREVIEWED);

  for (const [index, [what, act, subjects]] of rounds.entries()) {
    const call = await held[index];
    act();
    call.finish();
    await sprint.until(({ type, tasks }) => type === 'delivered' && tasks.includes(call.story));

    expect(sprint.subjects(), what).toEqual(subjects);
    expect(
      keys.filter((key) => sprint.exists(`src/${key}.txt`)),
      what,
    ).toEqual(keys.slice(0, index + 1));
    expect(git('status', '--porcelain'), what).toBe('');
  }
  await run;
});

test('the user resets a story away and skips it, and the next story brings nothing of it back', async () => {
  const sprint = await meanwhile(({ git }) => git('reset', '-q', '--hard', 'HEAD~'), { code: 3 });
  await sprint.exits(0, 'skip', '1.1');
  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual([B]);
  expect(sprint.exists('src/1-1-a.txt')).toBe(false);
  expect(sprint.git('status', '--porcelain')).toBe('');
});

test('the user switches branch, and the work still goes to the branch that the run began on', async () => {
  const sprint = await meanwhile(({ git, edit }) => {
    git('switch', '-qc', 'side');
    edit(BOARD, (board) => withStatus(board, '1-2-b', 'done'));
  });

  expect([sprint.subjects('main'), sprint.subjects('side')]).toEqual([[A, B], [A]]);
});

test('an uncommitted edit of the board is kept, and gets our status words', async () => {
  const sprint = await meanwhile(({ edit }) => edit(BOARD, (board) => `${board}  2-1-new: backlog # mine\n`));

  expect(sprint.read(BOARD)).toContain('  1-2-b: done\n  2-1-new: backlog # mine\n');
  expect(sprint.git('status', '--porcelain')).toBe(` M ${BOARD}`);
  expect(sprint.git('show', `HEAD:${BOARD}`)).not.toContain('mine');
  expect((await sprint.status()).notices).toMatchObject([{ text: expect.stringContaining('2-1-new was added') }]);
});

test('a story that the user marks done or cancelled on their board is left to them', async () => {
  const marks = { '1-2-b': 'done', '1-3-c': 'cancelled' };
  const keys = ['1-1-a', ...Object.keys(marks)];
  const sprint = await createBegunSprint({ board: ready(...keys), needs: apart(...keys) });
  const held = Object.keys(marks).map((key) => sprint.puppet.hold(`${key} dev`));
  const run = sprint.exits(0, 'run', ...UNREVIEWED);
  const calls = await Promise.all(held);
  await sprint.until(({ type }) => type === 'delivered');
  for (const call of calls) {
    call.write('src/half.txt', 'half\n');
    sprint.edit(BOARD, (board) => withStatus(board, call.story, marks[call.story]));
  }
  await Promise.all([run, ...calls.map(({ gone }) => gone)]);

  expect((await sprint.status()).stories.slice(1)).toMatchObject(
    Object.values(marks).map((status) => ({ state: 'skipped', reason: expect.stringContaining(status) })),
  );
  expect(sprint.subjects()).toEqual([A]);
  for (const key of Object.keys(marks)) expect(sprint.git('show', `storyloop/${key}:src/half.txt`)).toBe('half');
});

test('an uncommitted revert of a delivered story holds delivery back, and both stories stay once it is called off', async () => {
  const sprint = await meanwhile(({ git }) => git('revert', '-n', 'HEAD'), { code: 3 });

  expect((await sprint.status()).delivery.reason).toMatch(/under way/);
  sprint.git('revert', '--abort');
  await sprint.exits(0, 'resume');
  expect(sprint.subjects('main')).toEqual([A, B]);
});

// test/delivery has the other things that can be in the way.
test('an edit of the same file holds delivery back and is left intact, until the user has dealt with it', async () => {
  const sprint = await meanwhile(
    ({ write }, call) => [call.write('notes.txt', 'story\n'), write('notes.txt', 'mine\n')],
    { code: 3 },
  );

  expect([sprint.git('status', '--porcelain'), sprint.read('notes.txt')]).toEqual([' M notes.txt', 'mine\n']);
  expect((await sprint.status()).delivery.reason).toMatch(/notes.txt/);
  sprint.git('stash');
  await sprint.exits(0, 'resume');
  expect(sprint.subjects('main')).toEqual([A, B]);
});

test.each(['resume', 'run'])(
  'undelivered work is put on top of what the user commits while no controller is up: %s',
  async (command) => {
    const sprint = await meanwhile(({ write }) => write('src/1-2-b.txt', 'mine\n'), { code: 3 });
    sprint.git('clean', '-fq');
    sprint.write('notes.txt', 'two\n');
    sprint.edit(BOARD, (board) => board.replace('a: done', 'a: done # at last'));
    sprint.commit('mine');

    await sprint.exits(0, command);

    expect(sprint.subjects()).toEqual([A, 'mine', B]);
    expect(sprint.read(BOARD)).toContain('  1-1-a: done # at last\n  1-2-b: done\n');
    expect((await sprint.story('1-2-b')).commit).toBe(sprint.git('rev-parse', 'HEAD'));
    expect(sprint.puppet.calls).toHaveLength(2);
    expect(sprint.git('for-each-ref', 'refs/storyloop')).toBe('');
    const head = sprint.git('rev-parse', '--short=7', 'HEAD');
    expect((await sprint.exits(0, 'status', '1.2')).stdout).toContain(`Landed as ${head} on main.`);
  },
);

test("landed work that conflicts with the user's commit is never reported as delivered, and the merge that is named delivers it", async () => {
  const sprint = await meanwhile(({ write }) => write('src/1-2-b.txt', 'mine\n'), { code: 3 });
  sprint.commit('mine');
  await sprint.exits(3, 'resume');
  const { delivery } = await sprint.status();
  expect(delivery.reason).toContain('conflict in src/1-2-b.txt');
  expect(sprint.subjects()).toEqual([A, 'mine']);

  sprint.git(...delivery.fix.split(' ').slice(1), '-q', '--no-edit', '-X', 'theirs');
  await sprint.exits(0, 'resume');
});

test('a delivery that was killed halfway is finished', async () => {
  const sprint = await meanwhile(({ write }) => write('src/1-2-b.txt', 'mine\n'), { code: 3 });
  const [from, to] = ['HEAD', (await sprint.story('1-2-b')).commit].map((name) => sprint.git('rev-parse', name));
  sprint.write(
    join(sprint.runDir(), 'delivery.json').slice(sprint.dir.length),
    JSON.stringify({ branch: 'main', checkout: sprint.dir, gitDir: join(sprint.dir, '.git'), from, to, edited: [] }),
  );
  sprint.git('restore', `--source=${to}`, '--', BOARD);
  sprint.write('src/1-2-b.txt', '');
  sprint.write('.git/index.lock', '');

  await sprint.exits(0, 'resume');

  expect([sprint.subjects(), sprint.git('status', '--porcelain')]).toEqual([[A, B], '']);
});

test("a stash that an agent takes from the user's list is reported, with the way back", async () => {
  const sprint = await createBegunSprint({ files: { 'notes.txt': 'one\n' } });
  sprint.write('notes.txt', 'stashed\n');
  sprint.git('stash');
  sprint.puppet.on('dev', (call) => [call.work(), call.sh('git stash drop')]);
  await sprint.exits(0, 'run', ...UNREVIEWED);

  sprint.git(...(await sprint.status()).notices[0].fix.split(' ').slice(1));

  expect(sprint.git('show', 'stash:notes.txt')).toBe('stashed');
});

test('--branch delivers to a new branch and leaves the checkout alone', async () => {
  const sprint = await createBegunSprint({ board: TWO });

  await sprint.exits(0, 'run', '--branch', 'sprint/one', ...UNREVIEWED);

  expect([sprint.subjects('sprint/one'), sprint.subjects('main')]).toEqual([[A, B], []]);
  expect(sprint.git('status', '--porcelain')).toBe('');
  expect((await sprint.exits(2, 'run', '--branch', 'sprint/one', ...UNREVIEWED)).stderr).toContain('exists already');
});

test.each([
  ['began on a detached HEAD', true],
  ['has lost its branch', false],
])('a run that %s delivers nothing until it is given a branch', async (_, detached) => {
  const sprint = await createBegunSprint();
  if (detached) sprint.git('switch', '-q', '--detach');
  else sprint.puppet.on('dev', (call) => [call.work(), sprint.git('branch', '-m', 'renamed')]);
  await sprint.exits(3, 'run', ...UNREVIEWED);
  expect(sprint.subjects()).toEqual([]);

  await sprint.exits(0, 'resume', '--branch', 'renamed');

  expect(sprint.subjects('renamed')).toEqual([A]);
});

test("no agent is set to work on the user's failing tests, and delivery waits for them to pass", async () => {
  const sprint = await meanwhile(({ write, commit }) => [write('broken', ''), commit('red')], { code: 3 });
  expect(sprint.puppet.labels().join()).not.toContain('resolve');
  expect((await sprint.status()).delivery.reason).toContain('The tests fail');
  sprint.git('rm', '-q', 'broken');
  sprint.commit('green');

  await sprint.exits(0, 'resume');

  expect(sprint.subjects()).toEqual([A, 'red', 'green', B]);
});
