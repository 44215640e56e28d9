import { expect, test } from 'vitest';
import { apart, createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, createSprint, until } from '../rig/sprint.ts';

const TWO = ready('1-1-a', '1-2-b');
const [A, B] = ['feat(1-1-a): a', 'feat(1-2-b): b'];
const states = async (sprint) => (await sprint.status()).stories.map(({ state }) => state);

test('a story that is reset away is not done and holds its dependent, until it is put back', async () => {
  const sprint = await createBegunSprint({ board: TWO });
  // By the hook, so that it happens when the dependent has all but landed.
  const reset = `cd '${sprint.dir}' && unset GIT_DIR GIT_INDEX_FILE && git reset -q --hard HEAD~ && rm "$0"`;
  sprint.puppet.on('1-2-b dev', async (call) => {
    await until(() => expect(sprint.subjects()).toEqual([A]));
    sprint.write('.git/hooks/pre-commit', `#!/bin/sh\n${reset}\n`, { mode: 0o755 });
    call.work();
  });
  const { stdout } = await sprint.exits(3, 'run', ...UNREVIEWED);
  expect(stdout).toContain('0 of 2 stories done');
  expect([sprint.subjects(), await states(sprint)]).toEqual([[], ['parked', 'waiting']]);

  sprint.git(.../git (cherry-pick \w+)/.exec(stdout)[1].split(' '));
  await sprint.exits(0, 'resume');
  expect([sprint.subjects(), sprint.puppet.calls.length]).toEqual([[A, B], 2]);
  expect((await sprint.status()).stories.map(({ commit }) => commit)).toEqual(
    sprint.git('rev-parse', 'HEAD~', 'HEAD').split('\n'),
  );
});

test('a story that was built ahead on one that is reset away waits, and a new run reviews it on the new work', async () => {
  const sprint = await createBegunSprint({ board: TWO, defaults: true, config: { infer: false } });
  const [first, second] = ['1-1-a review', '1-2-b review'].map(sprint.puppet.hold);
  const run = sprint.exits(3, 'run');
  await second;
  (await first).finish();
  await sprint.until(({ type }) => type === 'delivered');
  sprint.git('reset', '-q', '--hard', 'HEAD~');
  (await second).finish();
  const { stdout } = await run;
  expect(sprint.subjects()).toEqual([]);
  expect(stdout).not.toContain('Its work is on branch storyloop/1-1-a');

  await sprint.exits(0, 'run');
  const steps = sprint.puppet.calls.filter(({ story }) => story === '1-2-b').map(({ step }) => step);
  expect([sprint.subjects(), steps]).toEqual([
    [A, B],
    ['dev', 'review', 'review'],
  ]);
});

test('a story that is reverted after the run is open again on an ignored board, and can be built anew', async () => {
  const sprint = await createSprint({ files: { '.gitignore': '_bmad-output\n' } });
  await sprint.exits(0, 'run', ...UNREVIEWED);
  sprint.git('revert', '--no-edit', 'HEAD');
  expect((await sprint.exits(3, 'resume')).stdout).toContain('was reverted');
  expect(sprint.read(BOARD)).toContain('1-1-a: backlog');

  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');
  expect([sprint.exists('src/1-1-a.txt'), sprint.puppet.calls.length]).toEqual([true, 4]);
  expect(sprint.read(BOARD)).toContain('1-1-a: done');
});

test('a story that is on another branch is named with that branch, and is built again only with --redo', async () => {
  const sprint = await createBegunSprint();
  await sprint.exits(0, 'run', '--branch', 'sprint-2', ...UNREVIEWED);
  expect((await sprint.exits(2, 'run', '1.1', ...UNREVIEWED)).stderr).toMatch(
    /is on the branch sprint-2 already.*git merge sprint-2.*--redo/s,
  );
  await sprint.exits(0, 'run', '1.1', '--redo', ...UNREVIEWED);
  expect([sprint.subjects(), sprint.puppet.calls.length]).toEqual([[A], 2]);
});

test('a story that is reset away after the run can be skipped or retried at once', async () => {
  const sprint = await createBegunSprint({ config: { verify: [] } });
  await sprint.exits(0, 'run', ...UNREVIEWED);
  expect((await sprint.exits(2, 'skip', '1.1')).stderr).toContain('has landed already');
  expect((await sprint.status()).stories[0].remarks).toMatchObject([{ kind: 'unverified' }]);
  sprint.git('reset', '-q', '--hard', 'HEAD~');
  await sprint.exits(0, 'skip', '1.1');
  expect((await sprint.status()).stories).toMatchObject([{ state: 'skipped', remarks: [] }]);
  expect(sprint.git('for-each-ref', 'refs/storyloop')).toBe('');
  await sprint.exits(0, 'retry', '1.1');
  await sprint.exits(0, 'resume');
  expect([sprint.subjects(), sprint.puppet.calls.length]).toEqual([[A], 2]);
});

/** 1-1-a is delivered. 1-2-b has changed the line that it wrote, and has landed, but a file of the user's kept it out. */
async function undeliveredOnTop(files = {}) {
  const needs = apart('1-1-a', '1-2-b');
  const sprint = await createBegunSprint({ board: TWO, needs, files: { 'notes.txt': '', ...files } });
  sprint.puppet.on(/dev|resolve/, (call) => {
    call.work();
    call.write('notes.txt', `${call.story}\n`);
  });
  sprint.write('src/1-2-b.txt', 'mine\n');
  const held = sprint.puppet.hold('1-2-b dev');
  const run = sprint.exits(3, 'run', ...UNREVIEWED);
  const call = await held;
  await sprint.until(({ type }) => type === 'delivered');
  call.write('notes.txt', '1-2-b\n');
  call.finish();
  await run;
  sprint.git('clean', '-fq', 'src');
  return sprint;
}

test.each([
  ['reset -q --hard HEAD~', ['retry 1.1', 'resume']],
  ['revert --no-edit HEAD', ['retry 1.1', 'resume']],
  ['reset -q --hard HEAD~', [`run ${UNREVIEWED.join(' ')}`]],
])('after git %s, undelivered work that conflicts lands again, and the story is built anew: %s', async (git, steps) => {
  const sprint = await undeliveredOnTop();
  sprint.git(...git.split(' '));

  for (const step of steps) await sprint.exits(0, ...step.split(' '));

  expect(sprint.subjects().slice(-2).sort()).toEqual([A, B]);
  expect(sprint.git('ls-files', 'src').split('\n')).toEqual(['src/1-1-a.txt', 'src/1-2-b.txt']);
  const built = sprint.puppet.labels().filter((label) => label.endsWith('dev'));
  expect(built.sort()).toEqual(['1-1-a dev', '1-1-a dev', '1-2-b dev']);
  expect(sprint.git('for-each-ref', 'refs/heads/storyloop')).toBe('');
});

test('undelivered work that conflicts without a story that is reset away and skipped arrives without it', async () => {
  const sprint = await undeliveredOnTop();
  sprint.git('reset', '-q', '--hard', 'HEAD~');
  await sprint.exits(0, 'skip', '1.1');

  await sprint.exits(0, 'resume');

  expect([sprint.subjects(), sprint.git('ls-files', 'src'), sprint.read('notes.txt')]).toEqual([
    [B],
    'src/1-2-b.txt',
    '1-2-b\n',
  ]);
});

test("undelivered work stays landed while the user's own commit fails the tests", async () => {
  const sprint = await undeliveredOnTop();
  sprint.git('reset', '-q', '--hard', 'HEAD~');
  sprint.write('broken', '');
  sprint.commit('mine');
  const paid = sprint.puppet.calls.length;

  const { stdout } = await sprint.exits(3, 'resume');
  expect([await states(sprint), sprint.puppet.calls.length]).toEqual([['parked', 'done'], paid]);
  expect(stdout).toContain(`Your commit ${sprint.git('rev-parse', 'HEAD').slice(0, 7)} fails the checks.`);
  expect(stdout).not.toContain('git merge');

  sprint.git('reset', '-q', '--hard', 'HEAD~');
  await sprint.exits(3, 'resume');
  expect(sprint.subjects()).toEqual([B]);
});

test.each([
  ['tracked', {}],
  ['ignored', { '.gitignore': '_bmad-output\n' }],
])(
  'a new run of the story that is reset away builds it anew, and the next lands the rest: %s board',
  async (_, files) => {
    const sprint = await undeliveredOnTop(files);
    sprint.git('reset', '-q', '--hard', 'HEAD~');
    const paid = sprint.puppet.calls.length;

    expect((await sprint.exits(0, 'run', '1.1', ...UNREVIEWED)).stdout).toContain(
      'You changed the commits under 1-2-b',
    );
    expect(sprint.subjects()).toEqual([A]);
    await sprint.exits(0, 'run', ...UNREVIEWED);

    expect(sprint.subjects()).toEqual([A, B]);
    expect(
      sprint.puppet
        .labels()
        .slice(paid)
        .filter((label) => label.startsWith('1-2-b')),
    ).not.toContain('1-2-b dev');
    expect(sprint.read(`${ARTIFACTS}/1-2-b.md`)).toContain('- [x] Write the code');
  },
);

test('a new run resolves the conflict of undelivered work with a commit that the user has amended', async () => {
  const sprint = await undeliveredOnTop();
  sprint.write('notes.txt', 'mine\n');
  sprint.git('commit', '-qa', '--amend', '--no-edit');
  const paid = sprint.puppet.calls.length;

  await sprint.exits(0, 'run', ...UNREVIEWED);

  expect([sprint.subjects(), sprint.puppet.labels().slice(paid)]).toEqual([[A, B], ['1-2-b resolve']]);
});

test('where only a merge can deliver, the user is told that it brings back what they amended away', async () => {
  const sprint = await undeliveredOnTop();
  sprint.write('notes.txt', 'mine\n');
  sprint.git('commit', '-qa', '--amend', '--no-edit');

  // This run has a review, which the undelivered work never had, so it has no steps for that work.
  const { stdout } = await sprint.exits(3, 'run');

  expect(stdout.replace(/\s+/g, ' ')).toMatch(/brings back what you have reset or amended away\..*Fix: git merge/);
});

test('a new run reviews an undelivered story again once the story that it needs is reset away', async () => {
  const sprint = await createBegunSprint({ board: TWO });
  sprint.write('src/1-2-b.txt', 'mine\n');
  await sprint.exits(3, 'run');
  sprint.git('clean', '-fq', 'src');
  sprint.git('reset', '-q', '--hard', 'HEAD~');

  await sprint.exits(0, 'run');

  expect(sprint.puppet.labels().slice(4)).toEqual(['1-1-a dev', '1-1-a review', '1-2-b review']);
  expect(sprint.subjects()).toEqual([A, B]);
});

test.each(['reset -q --hard HEAD~', 'revert --no-edit HEAD'])(
  'after git %s, agents are told to keep the story out, and it is not done if they let its lines back in',
  async (git) => {
    const sprint = await undeliveredOnTop();
    const removed = sprint.git('rev-parse', 'HEAD').slice(0, 10);
    sprint.git(...git.split(' '));
    sprint.puppet.on('resolve', (call) => {
      call.write('notes.txt', '1-1-a\n1-2-b\n');
      call.write('src/1-1-a.txt', '1-1-a\n');
    });

    await sprint.exits(3, 'resume');
    await sprint.exits(3, 'resume');

    expect(sprint.puppet.calls.at(-1).prompt).toContain(`undone commit ${removed} (1-1-a) on their branch`);
    expect(await states(sprint)).toEqual(['parked', 'done']);
  },
);
