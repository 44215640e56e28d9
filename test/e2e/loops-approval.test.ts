import { expect, test } from 'vitest';
import { readyForDev } from '../rig/real-sprint.ts';
import { createSprint, until } from '../rig/sprint.ts';
import { step, stepsCalled } from '../rig/steps.ts';

test('the whole plan can be put to a person before any story starts, with the controller down', async () => {
  const { board, files } = readyForDev('1-1-a', '1-2-b');
  const sprint = await createSprint({
    board,
    files: { ...files, '.storyloop/steps/05-go.md': step({ scope: 'run', ask: true }, 'Run these?\n{{ run.plan }}') },
  });

  await sprint.exits(3, 'run', '--skip', 'review');
  expect((await sprint.status()).tasks[0].reason).toContain('Run these?\n- 1-1-a: a\n- 1-2-b: b (after 1-1-a)');
  await sprint.exits(0, 'reject');
  await sprint.exits(3, 'resume');
  expect(sprint.puppet.calls).toEqual([]);

  await sprint.exits(0, 'retry', 'run-start');
  await sprint.exits(3, 'resume');
  await sprint.exits(0, 'approve');
  await sprint.exits(0, 'resume');
  expect(sprint.subjects()).toEqual(['feat(1-1-a): a', 'feat(1-2-b): b']);
  expect((await sprint.exits(0, 'run', 'all')).stdout).toContain('Nothing to do');
});

test('with the controller up, an approved story lands and a rejected one is reworked with the reason', async () => {
  const ready = readyForDev('1-1-a', '1-2-b', '1-3-c');
  const sprint = await createSprint({
    ...ready,
    files: {
      ...ready.files,
      '.storyloop/steps/45-ok.md': step({ ask: 'Land {{ story.key }}?', when: 'story.number != "1.3"' }, ''),
    },
  });
  const held = sprint.puppet.hold('1-3-c dev');
  const run = sprint.exits(0, 'run');
  const keepsRunGoing = await held;
  const asked = (count) =>
    until(() => expect(sprint.events().filter(({ type }) => type === 'approval-asked')).toHaveLength(count));
  await asked(2);

  await sprint.exits(0, 'approve', '1.1');
  await sprint.exits(0, 'reject', '1.2', 'It drops a column');
  await until(() => expect(sprint.subjects()).toEqual(['feat(1-1-a): a']));
  await until(() => expect(sprint.events().map(({ type }) => type)).toContain('rejected'));
  expect(await sprint.story('1-2-b')).toMatchObject({ state: 'parked', reason: 'Rejected: It drops a column' });
  await sprint.exits(0, 'retry', '1.2', '--from', 'dev');
  await asked(3);
  expect(sprint.puppet.calls.findLast(({ label }) => label === '1-2-b dev').prompt).toContain('It drops a column');
  await sprint.exits(0, 'approve');
  keepsRunGoing.finish();

  await run;
  expect(sprint.subjects()).toHaveLength(3);
  expect(stepsCalled(sprint).filter((id) => id === 'review')).toHaveLength(4);
});
