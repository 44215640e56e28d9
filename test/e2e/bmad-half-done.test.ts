import { expect, test } from 'vitest';
import { buildAuto, specText } from '../rig/build-auto.ts';
import { limitPrograms } from '../rig/programs.ts';
import { ARTIFACTS, BOARD, createSprint } from '../rig/sprint.ts';

const board = {
  'epic-1': 'in-progress',
  '1-1-a': 'done',
  '1-2-b': 'review',
  '1-3-c': 'in-progress',
};
const REST = ['1-2-b review', '1-3-c dev', '1-3-c review'];
const skills = (...names) => Object.fromEntries(names.map((name) => [`.claude/skills/bmad-${name}/SKILL.md`, '']));
const story = (status, ...boxes) =>
  `# Story\n\nStatus: ${status}\n\n${boxes.map((box, index) => `- [${box}] Task ${index}\n`).join('')}`;

async function carriesOn(sprint, rest = REST) {
  await sprint.exits(0, 'run');
  expect(sprint.puppet.labels()).toEqual(rest);
  expect(sprint.read(BOARD)).not.toMatch(/review|progress|backlog/);
}

test('a sprint begun by hand, with story files under other names, carries on in those files', async () => {
  const sprint = await createSprint({
    board: { ...board, '1-4-d': 'backlog' },
    files: {
      [`${ARTIFACTS}/stories/story-1.2.md`]: story('Ready for Review', 'x'),
      [`${ARTIFACTS}/stories/1.3.story.md`]: story('InProgress', 'x', ' '),
    },
  });

  await carriesOn(sprint, [...REST, '1-4-d create', '1-4-d dev', '1-4-d review']);

  expect(sprint.read(`${ARTIFACTS}/stories/1.3.story.md`)).toContain('- [x] Task 1');
  expect(sprint.exists(`${ARTIFACTS}/1-3-c.md`)).toBe(false);
});

test("a sprint begun by bmad-automator carries on, and that tool's state is left alone", async () => {
  const sprint = await createSprint({
    board,
    files: {
      ...skills('create-story', 'dev-story', 'retrospective', 'qa-generate-e2e-tests', 'story-automator'),
      [`${ARTIFACTS}/1-2-b.md`]: story('review', 'x'),
      [`${ARTIFACTS}/1-3-c.md`]: story('in-progress', 'x', ' '),
    },
  });
  sprint.write('_bmad-output/story-automator/orchestration-1.md', '---\nstatus: STOPPED\n---\n');

  await carriesOn(sprint);

  expect(sprint.git('status', '--porcelain')).toBe('?? _bmad-output/story-automator/');
});

test("a sprint begun by bmad-loop carries on from its specs, and that tool's state is left alone", async () => {
  const sprint = await createSprint({
    board,
    files: {
      ...skills('build-auto', 'retrospective', 'qa-generate-e2e-tests', 'loop-sweep'),
      [`${ARTIFACTS}/spec-1-2-second-one.md`]: specText('done'),
      [`${ARTIFACTS}/spec-1-3-third-one.md`]: specText('blocked', 'Blocking condition: intent gap'),
    },
  });
  sprint.write('.bmad-loop/decisions.json', '{}\n');
  limitPrograms(sprint, { stubs: ['uv'] });
  sprint.puppet.on(/./, buildAuto);

  await carriesOn(sprint);

  expect(sprint.read(`${ARTIFACTS}/spec-1-3-third-one.md`)).toContain("status: 'done'");
  expect(sprint.git('status', '--porcelain')).toBe('?? .bmad-loop/');
});

test('the reviewer of a story that was built with no story file is told to write one', async () => {
  const sprint = await createSprint({ board: { '1-1-a': 'review' } });
  sprint.puppet.on('review', (call) => {
    call.write(/no story file\. Write `(.+?)`/.exec(call.prompt)[1], story('done', 'x'));
    call.work();
  });

  await sprint.exits(0, 'run');

  expect(sprint.puppet.labels()).toEqual(['1-1-a review']);
  expect(sprint.exists(`${ARTIFACTS}/1-1-a.md`)).toBe(true);
});
