import { expect, test } from 'vitest';
import { createBegunSprint, ready } from '../rig/begun.ts';
import { reject } from '../rig/puppet.ts';
import { ARTIFACTS, BOARD, until } from '../rig/sprint.ts';

const chain = (more = {}) =>
  createBegunSprint({
    board: ready('1-1-a', '1-2-b'),
    defaults: true,
    ...more,
    config: { infer: false, ...more.config },
    files: { 'shared.txt': 'start\n', ...more.files },
  });
const writing = (files) => (call) => {
  call.work();
  for (const [path, text] of Object.entries(files)) call.write(path, text);
};
const filesOf = (sprint, commit) =>
  sprint.git('show', '--format=', '--name-only', commit, '--', '.', `:(exclude)${BOARD}`).split('\n');
const stepsOf = ({ puppet }, key) => puppet.calls.filter(({ story }) => story === key).map(({ step }) => step);

test('a story is built on a need in review, follows its fix through a conflict, and lands after it as its own change', async () => {
  const sprint = await chain();
  const { puppet } = sprint;
  puppet.on('1-1-a dev', writing({ 'shared.txt': 'a\n' }));
  puppet.on('1-1-a fix', writing({ 'shared.txt': 'a, mended\n', 'mend.txt': 'new\n' }));
  puppet.on('1-2-b resolve', (call) => call.write('shared.txt', 'a, mended, and b\n'));
  const [review, secondReview, dev] = [
    puppet.hold('1-1-a review'),
    puppet.hold('1-1-a review'),
    puppet.hold('1-2-b dev'),
  ];
  const run = sprint.exits(0, 'run');

  const building = await dev;
  expect([building.read('shared.txt'), building.exists(`${ARTIFACTS}/1-1-a.md`)]).toEqual(['a\n', true]);
  expect(building.prompt).toMatch(/holds the work of 1-1-a/);
  expect(await sprint.story('1-2-b')).toMatchObject({ state: 'running', builtOn: ['1-1-a'] });
  reject(await review);
  (await review).exit();

  const [approving, bReview] = [await secondReview, puppet.hold('1-2-b review')];
  await until(() => expect(sprint.events().filter(({ type }) => type === 'work-checked')).toHaveLength(2));
  writing({ 'shared.txt': 'a, and b\n' })(building);
  building.exit();
  const reviewing = await bReview;
  const [, baseline] = /git diff (\w+)/.exec(reviewing.prompt);
  expect(reviewing.sh(`git diff --name-only ${baseline} -- . ':(exclude)${ARTIFACTS}'`)).toBe(
    'shared.txt\nsrc/1-2-b.txt\n',
  );
  expect(reviewing.exists('mend.txt')).toBe(true);
  reviewing.finish();
  await until(async () => expect(await sprint.story('1-2-b')).toMatchObject({ step: 'land', cause: 'needs' }));
  expect(sprint.subjects()).toEqual([]);
  approving.finish();

  expect((await run).stdout).toMatch(/Built ahead, .*: 1-2-b on 1-1-a\.\nExtra work for that: 1 attempt/);
  expect(stepsOf(sprint, '1-2-b')).toEqual(['dev', 'resolve', 'review']);
  expect(filesOf(sprint, 'HEAD^')).toEqual([`${ARTIFACTS}/1-1-a.md`, 'mend.txt', 'shared.txt', 'src/1-1-a.txt']);
  expect(filesOf(sprint, 'HEAD')).toEqual([`${ARTIFACTS}/1-2-b.md`, 'shared.txt', 'src/1-2-b.txt']);
  expect(sprint.read('shared.txt')).toBe('a, mended, and b\n');
});

/** `1-1-a` parks in its review, once `1-2-b` has been built on it and reviewed. */
async function parkUnderDependent(sprint) {
  const { puppet } = sprint;
  const [review, dev] = [puppet.hold('1-1-a review'), puppet.hold('1-2-b dev')];
  const run = sprint.exits(3, 'run');
  const building = await dev;
  expect(building.read(`${ARTIFACTS}/1-1-a.md`)).toContain('- [x] Write the code');
  const reviewed = puppet.hold('1-2-b review');
  writing({ 'src/1-1-a.txt': '1-1-a\nand b\n', 'of-b.txt': 'b\n' })(building);
  building.exit();
  (await reviewed).finish();
  (await review).block('Is this wanted at all?');
  (await review).exit();
  await run;
  expect(sprint.subjects()).toEqual([]);
}

test('with ignored artifacts, a story on a need that is skipped is held, and a retry lands nothing of that need', async () => {
  const sprint = await chain({
    board: { 'epic-1': 'backlog', '1-1-a': 'backlog', '1-2-b': 'backlog' },
    files: { '.gitignore': '_bmad-output/\n' },
  });
  await parkUnderDependent(sprint);
  expect((await sprint.exits(0, 'skip', '1.1')).stdout).toContain('once you retry them: 1-2-b.');
  expect((await sprint.exits(3, 'resume')).stdout).toMatch(/It is built on 1-1-a, which this run will not land/);

  await sprint.exits(0, 'retry', '1.2');
  const { stdout } = await sprint.exits(0, 'resume');
  expect(stepsOf(sprint, '1-2-b')).toEqual(['create', 'dev', 'review', 'dev', 'review']);
  expect(sprint.puppet.calls.at(-2).prompt).toContain('begun on top of 1-1-a, which will not land');
  expect(filesOf(sprint, 'HEAD')).toEqual(['of-b.txt', 'src/1-2-b.txt']);
  expect(['1-1-a', '1-2-b'].map((key) => sprint.exists(`${ARTIFACTS}/${key}.md`))).toEqual([false, true]);
  expect(sprint.read(BOARD)).toContain('1-1-a: backlog');
  expect(stdout).toContain('without its own changes to src/1-1-a.txt');
});

test('work that was built ahead waits for its need in later runs too, and is not paid for again', async () => {
  const sprint = await chain();
  await parkUnderDependent(sprint);
  expect((await sprint.exits(3, 'run', '1.2')).stdout).toContain('It is built on 1-1-a');
  await sprint.exits(0, 'run', '1.1');
  await sprint.exits(0, 'run');
  expect(stepsOf(sprint, '1-2-b')).toEqual(['dev', 'review']);
  expect(filesOf(sprint, 'HEAD')).toEqual([`${ARTIFACTS}/1-2-b.md`, 'of-b.txt', 'src/1-1-a.txt', 'src/1-2-b.txt']);
});

test('a story waits when its needs pass apart and fail together, and that uses none of its attempts', async () => {
  const sprint = await chain({
    board: ready('1-1-a', '1-2-b', '1-3-c'),
    needs: { '1-1-a': [], '1-2-b': [], '1-3-c': ['1-1-a', '1-2-b'] },
    config: { verify: ['! (test -e src/1-1-a.txt && test -e src/1-2-b.txt && test ! -e peace)'] },
  });
  const { puppet } = sprint;
  puppet.on('resolve', (call) => call.write('peace', ''));
  const reviews = [puppet.hold('1-1-a review'), puppet.hold('1-2-b review')];
  const run = sprint.exits(0, 'run');
  await sprint.until(({ outcome }) => outcome?.kind === 'no base');
  for (const review of reviews) (await review).finish();
  await run;
  expect(stepsOf(sprint, '1-3-c').filter((step) => step !== 'review')).toEqual(['dev']);
  expect(sprint.subjects()).toHaveLength(3);
});

test('--no-ahead has a story wait until its need has landed', async () => {
  const sprint = await chain();
  await sprint.exits(0, 'run', '--no-ahead');
  const events = sprint.events();
  expect(events.filter(({ type, on }) => type === 'work-offered' || on)).toEqual([]);
  expect(sprint.puppet.calls.map(({ story }) => story.at(-1)).join('')).toBe('aabb');
});
