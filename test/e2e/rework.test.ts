import { expect, test } from 'vitest';
import { createBegunSprint, ready, UNREVIEWED } from '../rig/begun.ts';
import { ARTIFACTS, BOARD, until } from '../rig/sprint.ts';

const TWO = {
  board: ready('1-1-a', '1-2-b'),
  needs: { '1-1-a': [], '1-2-b': [] },
};
const STORY = `${ARTIFACTS}/1-1-a.md`;

/** A dev that writes what it was last asked for. */
function obey(call) {
  call.work();
  const wishes = [...call.read(STORY).matchAll(/^1\. (.*)/gm)].map(([, wish]) => wish);
  call.write('src/1-1-a.txt', `${wishes.at(-1) ?? 'oldest first'}\n`);
  call.editStory((story) => `${story}\n## What was built\n\nA list, ${wishes.at(-1) ?? 'so that @tess can see it'}.\n`);
}

test('a wish becomes a criterion and lands as a further commit, through a kill, beside a run that is still parked', async () => {
  const sprint = await createBegunSprint(TWO);
  sprint.puppet.on('1-1-a dev', obey);
  sprint.puppet.on('1-2-b dev', (call) => (call.prompt.includes('Blue') ? call.work() : call.block('Which colour?')));
  await sprint.exits(3, 'run', ...UNREVIEWED);
  expect(sprint.git('log', '-1', '--format=%b')).toMatch(/^A list, so that @\u200btess can see it\.\n\nStoryloop-Id: /);
  const board = sprint.read(BOARD);

  expect((await sprint.exits(2, 'answer', '1.1', 'Newest first')).stderr).toMatch(/storyloop rework.*storyloop undo/s);
  expect((await sprint.exits(2, 'rework', '1.2', 'Newest first')).stderr).toContain('storyloop answer 1-2-b');
  expect((await sprint.exits(2, 'rework', '1.1', ' ')).stderr).toContain('needs words');

  const controller = sprint.cli('rework', '1.1', 'Sort newest first');
  const dev = await sprint.puppet.hold('1-1-a dev');
  controller.kill('SIGKILL');
  await controller;
  expect(dev.prompt).toMatch(/has landed.*Sort newest first/s);
  obey(dev);
  dev.exit();
  expect((await sprint.exits(0, 'resume')).stdout).toContain('storyloop status 1');

  expect(sprint.puppet.labels().slice(-2)).toEqual(['1-1-a dev', '1-1-a review']);
  expect(sprint.puppet.calls.at(-1).prompt).toContain('- Sort newest first');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-1-a): sort newest first']);
  expect(sprint.git('log', '-1', '--format=%b')).toContain('A list, Sort newest first.');
  expect([sprint.read('src/1-1-a.txt'), sprint.read(BOARD)]).toEqual(['Sort newest first\n', board]);
  expect((await sprint.exits(0, 'report', '1.1')).stdout).toMatch(/1\.1 A \(rework\).*Sort newest first/is);
  expect((await sprint.exits(2, 'rework', '1.1', 'sort newest first.')).stderr).toContain('that criterion already');

  await sprint.exits(0, 'answer', '1.2', 'Blue');
  await sprint.exits(0, 'resume');
  expect(await sprint.status()).toMatchObject({ run: expect.stringMatching(/^1-/), state: 'done' });
});

test('a rework joins the run that is going, where its story is named as ever', async () => {
  const sprint = await createBegunSprint(TWO);
  sprint.puppet.on('1-1-a dev', obey);
  const run = sprint.exits(0, 'run');
  const other = await sprint.puppet.hold('1-2-b dev');
  await until(() => expect(sprint.subjects()).toHaveLength(1));
  expect((await sprint.exits(2, 'undo', '1.1')).stderr).toContain('is going');

  const asking = sprint.puppet.hold('1-1-a dev');
  const { stdout } = await sprint.exits(0, 'rework', '1.1', 'newest first', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ joined: '1-1-a.rework' });
  const dev = await asking;
  dev.block('By which date?');
  dev.exit();
  await until(async () => expect(await sprint.story('1-1-a.rework')).toMatchObject({ state: 'parked' }));
  await sprint.exits(0, 'answer', '1.1', 'Of purchase');
  await until(() => expect(sprint.subjects()).toHaveLength(2));
  other.finish();
  await run;

  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-1-a): newest first', 'feat(1-2-b): b']);
  expect(sprint.read(STORY)).toContain('Of purchase');
  expect(sprint.read(BOARD)).toContain('epic-1: done\n  1-1-a: done\n  1-2-b: done');
});
