import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBranchDelivery } from '../../src/delivery/branch.ts';
import { fastForward } from '../../src/delivery/fast-forward.ts';
import { followBranch } from '../../src/delivery/follow.ts';
import { openProject } from '../rig/workspace.ts';

/** A run that has landed what a task has written, and not yet delivered it. */
async function landed({ files = {}, written = { 'b.txt': 'b\n' } } = {}) {
  const project = await openProject({ files });
  const { workspace, verifier, tip, task } = project;
  const events = [];
  const journal = {
    state: { settings: { branch: 'main' }, notices: [], tasks: new Map(), open: new Set() },
    secrets: [],
    append: (...appended) => events.push(...appended),
  };
  const follow = followBranch(verifier, tip, journal, new AbortController().signal);
  const { commit } = await (await task('one', written)).land();
  return {
    ...project,
    ...(await openBranchDelivery(workspace, tip, journal, follow)),
    events,
    tasks: journal.state.tasks,
    landed: commit,
  };
}

test("the branch is fast-forwarded, and the user's edits of other files stay", async () => {
  const run = await landed();
  run.write({ 'a.txt': 'mine\n' });
  expect(await run.deliver()).toBeUndefined();
  expect([run.git('rev-parse', 'main'), run.read('a.txt'), run.read('b.txt')]).toEqual([run.landed, 'mine\n', 'b\n']);
});

test("landed work is replayed on the user's new commit, and its new id is journaled", async () => {
  const run = await landed();
  const mine = run.commit({ 'c.txt': 'c\n' });
  expect(await run.deliver()).toBeUndefined();
  expect(run.git('rev-parse', 'main^')).toBe(mine);
  expect(run.events).toEqual([{ type: 'replayed', commits: { [run.landed]: run.git('rev-parse', 'main') } }]);
});

test.each([
  ['has a file of their own in the way', (run) => run.write({ 'b.txt': 'mine\n' }), /uncommitted changes.*b\.txt/],
  ['has committed a conflict', (run) => run.commit({ 'b.txt': 'mine\n' }), /conflict in b\.txt/],
  ['has committed failing tests', (run) => run.commit({ broken: '' }), /The tests fail/],
  ['has renamed the branch', (run) => run.git('branch', '-m', 'other'), /deleted or renamed/],
])('delivery waits when the user %s', async (_, act, reason) => {
  const run = await landed();
  act(run);
  const head = run.git('rev-parse', 'HEAD');
  expect((await run.deliver()).reason).toMatch(reason);
  expect([run.git('rev-parse', 'HEAD'), run.tip.landed]).toEqual([head, run.landed]);
});

const REBASE = ['-c', 'sequence.editor=echo break >>', 'rebase', '-qi', 'HEAD~'];

test.each([
  ['an unstaged deletion', ({ dir }) => rmSync(join(dir, 'a.txt')), /a.txt/, ({ git }) => git('restore', '.')],
  [
    'an untracked file at the same path',
    ({ write }) => write({ 'b.txt': 'mine\n' }),
    /b.txt/,
    ({ git }) => git('stash', '-u'),
  ],
  [
    'an ignored file at the same path',
    ({ write }) => write({ 'local.txt': 'mine\n' }),
    /local.txt/,
    ({ git }) => git('stash', '-a', '--', 'local.txt'),
  ],
  [
    'a stale index.lock',
    ({ write }) => write({ '.git/index.lock': '' }),
    /index.lock/,
    ({ dir }) => rmSync(join(dir, '.git/index.lock')),
  ],
  ['a revert under way', ({ git }) => git('revert', '-n', 'HEAD'), /under way/, ({ git }) => git('revert', '--abort')],
  [
    'a rebase under way',
    ({ git }) => git(...REBASE),
    /rebase or bisection of main/,
    ({ git }) => git('rebase', '--continue'),
  ],
  [
    'a rebase in another worktree',
    ({ git }) => {
      git('switch', '-qc', 'side');
      git('worktree', 'add', '-q', '../other', 'main');
      git('-C', '../other', ...REBASE);
    },
    /rebase or bisection of main/,
    ({ git }) => git('-C', '../other', 'rebase', '--continue'),
  ],
  [
    'a bisection',
    ({ git }) => [git('bisect', 'start'), git('switch', '-q', '--detach')],
    /rebase or bisection of main/,
    ({ git }) => git('bisect', 'reset'),
  ],
])('%s holds delivery back and is left intact, until the user has dealt with it', async (_, act, reason, clear) => {
  const run = await landed({
    files: { '.gitignore': 'local.txt\n' },
    written: { 'a.txt': 'story\n', 'b.txt': 'b\n', 'local.txt': 'story\n', '.gitignore': 'local.txt\n!local.txt\n' },
  });
  const { git } = run;
  const look = () =>
    git('--no-optional-locks', 'status', '--porcelain') +
    git('diff', 'HEAD') +
    git('grep', '--no-index', '', '--', '*.txt');
  run.commit({ 'c.txt': 'c\n' });
  act(run);
  const before = look();

  expect((await run.deliver()).reason).toMatch(reason);
  expect(look()).toBe(before);
  clear(run);
  expect(await run.deliver()).toBeUndefined();
  expect(git('log', '--format=%s', 'main')).toBe('feat: one\nby the user\nby the user');
});

test('a commit that the user resets away while it is being tested is not brought back', async () => {
  const run = await landed();
  const mine = run.commit({ 'c.txt': 'c\n' });
  await run.follow();
  run.git('reset', '-q', '--hard', 'HEAD~');
  const obstacle = await fastForward(run.workspace, 'main', { commit: mine, checkout: run.dir }, run.tip.landed);
  expect([obstacle.isPassing, await run.deliver()]).toEqual([true, undefined]);
  expect(run.git('ls-files')).toBe('a.txt\nb.txt');
});

test('work that reached the branch unrecorded, and was then reset away, is not delivered again', async () => {
  const run = await landed();
  run.git('merge', '-q', run.landed);
  run.git('reset', '-q', '--hard', 'HEAD~');
  await run.deliver();
  expect(run.git('ls-files')).toBe('a.txt');
});

test('a reset straight after a delivery is noticed, though the branch is back where it was last seen', async () => {
  const run = await landed();
  run.tasks.set('one', { plan: { key: 'one' }, commit: run.landed });
  await run.deliver();
  run.git('reset', '-q', '--hard', 'HEAD~');
  await run.follow();
  expect(run.events).toMatchObject([{ type: 'withdrawn', task: 'one' }]);
});
